"""Watches CI on default branches. A breakage lasts until each check that failed in it has passed again.

A check that is pending, cancelled, skipped or absent therefore neither begins one nor ends one.
"""

import logging
from collections.abc import Sequence
from contextlib import suppress

from sqlalchemy import delete, select, update
from sqlalchemy.exc import IntegrityError

from agents.base import Failure
from agents.records import digest
from agents.review.bug import Bug
from agents.review.report import Breakage
from agents.transcript import Line, Transcript
from bot.engine import board, control
from bot.engine.core import Engine
from bot.services.github import Build, GitHub
from bot.settings import Project
from bot.store import records
from bot.store.tables import UNASKED, RedCheckRow, RunRow

log = logging.getLogger(__name__)

LINES = 200


def watch(engine: Engine) -> None:
    for title, project in engine.settings.config.projects.items():
        for name, source in project.repositories.items():
            try:
                if source.triage_red_ci and (github := engine.outside(project.channels[0]).github(name)):
                    _look(engine, project, f"{title} {github.api.repo.lower()}", github)
            except Exception as error:
                log.warning("Could not check the CI of %s: %s", source.github, error)


def _look(engine: Engine, project: Project, watched: str, github: GitHub) -> None:
    build = github.build()
    if new := build.red.keys() - {one.name for one in _known(engine, watched)}:
        _note(engine, watched, build, sorted(new))
    known = _known(engine, watched)
    for origin in {one.origin for one in known if one.run_id is None and one.name in build.red}:
        _start(engine, project, origin, github, build)
    for origin in {one.origin for one in known if one.name in build.green}:
        _mend(engine, [one for one in _known(engine, watched) if one.origin == origin], build)


def _known(engine: Engine, watched: str) -> Sequence[RedCheckRow]:
    with engine.database.read() as session:
        return session.scalars(
            select(RedCheckRow).filter_by(watched=watched).order_by(RedCheckRow.name)
        ).all()


def _note(engine: Engine, watched: str, build: Build, names: Sequence[str]) -> None:
    """While a breakage is still to be seen on the branch, whatever else fails is part of it."""
    lasting = (one for one in _known(engine, watched) if one.name in (*build.red, *build.pending))
    origin, run_id = f"red {digest([watched, build.commit, min(map(build.red.__getitem__, names))])}", None
    if earlier := next(lasting, None):
        origin, run_id = earlier.origin, earlier.run_id
    with suppress(IntegrityError), engine.database.write() as session:  # Another worker saw it too.
        session.add_all(RedCheckRow(watched=watched, name=n, origin=origin, run_id=run_id) for n in names)


def _start(engine: Engine, project: Project, origin: str, github: GitHub, build: Build) -> None:
    said = [("commit", build.message)]
    said += [(name, row) for name, text in github.failures(build.commit) for row in text.splitlines()]
    lines = (
        Line(n=n, speaker=name, start=None, end=None, text=row.strip())
        for n, (name, row) in enumerate([one for one in said if one[1].strip()][:LINES], 1)
    )
    subject = Breakage(repository=github.api.repo, branch=build.branch, commit=build.commit, url=build.url)
    row = RunRow(origin=origin, channel=_channel(engine, project), started_by=UNASKED, state="active")
    with suppress(IntegrityError):
        control.start(engine, row, subject, Transcript(format="ci", lines=tuple(lines)))
    with engine.database.write() as session:
        started = select(RunRow.id).filter_by(origin=origin).scalar_subquery()
        session.execute(update(RedCheckRow).filter_by(origin=origin).values(run_id=started))


def _channel(engine: Engine, project: Project) -> str:
    """Where its reports are, unless guests would read CI's output there and need not."""
    usual = board.home_of(engine, project.channels[0]) or project.channels[0]
    for channel in (usual, *project.channels):
        with suppress(Failure):  # The bot is not in it.
            if set(project.channels) <= set(engine.audience.readable_in(channel)):
                return channel
    return usual


def _mend(engine: Engine, checks: Sequence[RedCheckRow], build: Build) -> None:
    over = [one for one in checks if one.name in build.green]
    if (
        over
        and len(over) == len(checks)
        and over[0].run_id
        and not _tell(engine, over[0].run_id, build.commit)
    ):
        return
    with engine.database.write() as session:
        for one in over:
            session.execute(delete(RedCheckRow).filter_by(origin=one.origin, name=one.name))


def _tell(engine: Engine, run_id: int, commit: str) -> bool:
    """Put it on the card, unless that has been decided. False while the card is still being drafted."""
    with engine.change(run_id) as run:
        subject = run.read(run.subject)
        if any(step.state == "running" for step in run.steps()):
            return False
        if isinstance(subject, Breakage) and not subject.green_at and run.row.state != "forgotten":
            records.revise(run.session, run.subject, subject.model_copy(update={"green_at": commit}), None)
            for row in run.records.values():
                if row.state == "open" and isinstance(bug := run.read(row), Bug):
                    records.revise(run.session, row, bug.passing(commit), row.author)
            run.log("ci", "green", f"{run.subject.name} at {commit}")
    return True
