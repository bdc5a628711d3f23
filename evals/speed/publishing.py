"""What it costs to publish one approval after 1,000 meetings, against after 3. It includes git's work."""

import os
import statistics
import subprocess
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from resource import RUSAGE_CHILDREN, getrusage
from tempfile import TemporaryDirectory

from sqlalchemy import func, insert, select

from agents.knowledge.publisher import publisher
from agents.records import Person
from agents.records.meeting import Meeting
from agents.records.minutes import Decision, Minutes
from agents.records.publication import File, Publication
from agents.records.requirement import Requirement
from bot.cli import terminal
from bot.engine.card_views import CardViews, SeenCard
from bot.engine.control import erase
from bot.engine.core import Engine
from bot.engine.decide import decide
from bot.features.publishing.archive import archive_of
from bot.features.publishing.rebuild import rebuild
from bot.routes import ROUTING
from bot.routing import Changed
from bot.settings import Config, Settings
from bot.store import records
from bot.store.tables import PageRow, RecordRow, RunRow
from evals.speed import history
from evals.speed.growth import AGAINST, FEW, MANY
from evals.speed.row import Row, at_most

CHANNEL, PERSON, CLOSED = "C1", "U1", "http://127.0.0.1:9"
ROUNDS = 5
FOLDERS = {Requirement.kind: "requirements", Decision.kind: "decisions", Minutes.kind: "minutes"}


def publishing() -> Iterator[Row]:
    for where, to_repository in (("the data folder", False), ("a repository", True)):
        large, small = (_median_cpu(meetings, to_repository) * 1000 for meetings in (MANY, FEW))
        yield at_most(f"CPU to publish one approval to {where} {AGAINST}", large, small, "{:.0f} ms", 1.5)


def _median_cpu(meetings: int, to_repository: bool) -> float:
    """Return the median over several approvals, after one that warms up. One meeting in 50 is forgotten."""
    routing = replace(ROUTING, routes={Meeting: ROUTING.routes[Meeting], Changed(Meeting): [publisher]})
    with TemporaryDirectory() as folder:
        home, repository = Path(folder) / "home", Path(folder) / "api"
        team = {"repositories": {"api": {"path": repository}}, "publish_to": "api"} if to_repository else {}
        config = Config.model_validate({"projects": {"api": {"channels": [CHANNEL], **team}}})
        settings = Settings(home=home, slack_api_url=CLOSED, anthropic_base_url=CLOSED)
        settings = settings.model_copy(update={"config": config})
        with terminal.engine_for(settings, routing) as engine:
            history.write_in_full(
                engine.database, meetings, CHANNEL, "1.0", [Person(name="Ana", user=PERSON)]
            )
            for run_id in range(50, meetings, 50):
                with engine.change(run_id) as run:
                    erase(run)
            files = _publish_the_past(engine, "docs/records/" if to_repository else "")
            if to_repository:
                _commit(repository, files)
            else:
                rebuild(engine)
            return statistics.median([_approve_one(engine, meetings) for _ in range(ROUNDS + 1)][1:])


def _publish_the_past(engine: Engine, prefix: str) -> list[File]:
    """Store the publications and pages of every meeting but the last, and return their files."""
    archive = archive_of(engine.integrations(CHANNEL), CHANNEL, private=False)
    files: list[File] = []
    with engine.database.write() as session:
        last = session.scalar(select(func.max(RunRow.id)))
        for run in session.scalars(select(RunRow).filter_by(state="active").where(RunRow.id != last)).all():
            rows = session.execute(
                select(RecordRow.name, RecordRow.kind, RecordRow.hash)
                .filter_by(run_id=run.id)
                .where(RecordRow.kind.in_(FOLDERS), RecordRow.state != "rejected")
            )
            own = tuple(
                File(
                    id=name,
                    path=f"{prefix}{FOLDERS[kind]}/{name}.md",
                    text=hash * 40,
                    headline="",
                    approver=None,
                )
                for name, kind, hash in rows
            )
            publication = Publication(
                run=run.id, meeting=f"MTG-{run.id:03}", date=run.held, files=own, is_masked=True
            )
            records.insert(session, RecordRow(run_id=run.id, state="given", offline=False), publication)
            pages = [{"name": file.id, "path": file.path, "sent_as": file.path} for file in own]
            session.connection().execute(insert(PageRow).values(archive=archive.key, run_id=run.id), pages)
            files += own
    return files


def _commit(repository: Path, files: list[File]) -> None:
    for file in files:
        (repository / file.path).parent.mkdir(parents=True, exist_ok=True)
        (repository / file.path).write_text(file.text)
    git = ["git", "-c", "user.name=Ana", "-c", "user.email=ana@example.com", "-c", "gc.auto=0"]
    for command in ("init --quiet", "add .", "commit --quiet --message=Records", "gc --quiet"):
        subprocess.run([*git, *command.split()], cwd=repository, env={"PATH": os.environ["PATH"]}, check=True)


def _approve_one(engine: Engine, run_id: int) -> float:
    """Approve a requirement, and return the CPU seconds of the steps that publish it."""
    with engine.view(run_id) as run:
        row = next(row for row in run.waits_at if row.kind == Requirement.kind)
        seen = SeenCard(row.name, CardViews(run).of(row).shown)
    decide(engine, run_id, seen, "approved", PERSON)
    before = _cpu_seconds()
    terminal.drain(engine, run_id)
    seconds = _cpu_seconds() - before
    with engine.database.read() as session:
        if not session.scalar(select(PageRow.sent_as).filter_by(name=seen.name)):
            raise RuntimeError(f"{seen.name} was not published.")
    return seconds


def _cpu_seconds() -> float:
    children = getrusage(RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime
