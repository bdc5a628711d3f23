"""Watches CI on default branches. A breakage lasts until each check that failed in it has passed again.

A check that is pending, cancelled, skipped or absent therefore neither begins one nor ends one.
"""

from collections.abc import Sequence
from contextlib import suppress

from sqlalchemy import delete, select, update
from sqlalchemy.exc import IntegrityError

from agents.base import Failure
from agents.records import short_hash
from agents.records.bug import Bug
from agents.records.bug_report import Breakage
from agents.records.transcript import Line, Transcript
from bot.engine import control, privacy
from bot.engine.background import checking
from bot.engine.core import Engine
from bot.integrations.forge import Build, HostedForge
from bot.settings import Project
from bot.store import records
from bot.store.tables import UNASKED, RedCheckRow, RunRow

LINES = 200


def watch(engine: Engine) -> None:
    for title, project in engine.settings.config.projects.items():
        for name, source in project.repositories.items():
            with checking(f"the CI of {source.hosted_as}"):
                if source.triage_red_ci and (
                    forge := engine.integrations(project.channels[0]).hosted_forge(name)
                ):
                    _look(engine, project, f"{title} {forge.name.lower()}", forge)


def _look(engine: Engine, project: Project, watched: str, forge: HostedForge) -> None:
    build = forge.checks.build()
    if new := build.red.keys() - {one.name for one in _known(engine, watched)}:
        _note(engine, watched, forge, build, new)
    known = _known(engine, watched)
    for origin in {one.origin for one in known if one.run_id is None and one.name in build.red}:
        ours = {one.name for one in known if one.origin == origin}
        _start(engine, project, origin, ours, forge, build)
    for origin in {one.origin for one in known if one.name in build.green}:
        _mend(engine, [one for one in _known(engine, watched) if one.origin == origin], build)


def _known(engine: Engine, watched: str) -> Sequence[RedCheckRow]:
    with engine.database.read() as session:
        return session.scalars(
            select(RedCheckRow).filter_by(watched=watched).order_by(RedCheckRow.name)
        ).all()


def _note(engine: Engine, watched: str, forge: HostedForge, build: Build, names: set[str]) -> None:
    """A failure is part of a breakage that is still red, unless its check passed when that began."""
    known, rows = _known(engine, watched), []
    for one in {one.origin: one for one in known if one.name in build.red}.values():
        joining = names - _passed_at_start(engine, forge, one)
        rows += [RedCheckRow(watched=watched, name=n, origin=one.origin, run_id=one.run_id) for n in joining]
        names = names - joining
    for one in {one.origin: one for one in known if one.name in build.pending}.values():
        # Whether the others are part of it, or came with its fix, is known once it has run.
        names = names and names & _passed_at_start(engine, forge, one)
    if names:
        origin = f"red {short_hash([watched, build.commit, min(map(build.red.__getitem__, names))])}"
        rows += [RedCheckRow(watched=watched, name=name, origin=origin) for name in names]
    with suppress(IntegrityError), engine.database.write() as session:  # Another worker saw it too.
        session.add_all(rows)


def _passed_at_start(engine: Engine, forge: HostedForge, check: RedCheckRow) -> set[str]:
    if not check.run_id:
        return set()
    with engine.view(check.run_id) as run:
        subject = run.read(run.subject)
    return forge.checks.passed(subject.commit) if isinstance(subject, Breakage) else set()


def _start(
    engine: Engine, project: Project, origin: str, checks: set[str], forge: HostedForge, build: Build
) -> None:
    said = [("commit", build.message)]
    failures = (one for one in forge.checks.failures(build.commit) if one.name in checks)
    said += [(one.name, row) for one in failures for row in one.text.splitlines()]
    lines = (
        Line(n=n, speaker=name, start=None, end=None, text=row.strip())
        for n, (name, row) in enumerate([one for one in said if one[1].strip()][:LINES], 1)
    )
    subject = Breakage(repository=forge.name, branch=build.branch, commit=build.commit, url=build.url)
    row = RunRow(origin=origin, channel=_channel(engine, project), started_by=UNASKED, state="active")
    control.start_once(engine, row, subject, Transcript(format="ci", lines=tuple(lines)))
    with engine.database.read() as session:
        started = session.scalars(select(RunRow.id).filter_by(origin=origin)).one()
    # A force push can bring back the very failure that was said to be over.
    _tell(engine, started, None)
    with engine.database.write() as session:
        session.execute(update(RedCheckRow).filter_by(origin=origin).values(run_id=started))


def _channel(engine: Engine, project: Project) -> str:
    """Return the bug's channel. Avoid one with guests, and then a private one, which can't file it."""

    def drawbacks(channel: str) -> tuple[bool, bool]:
        return privacy.has_guests(engine, channel), privacy.is_private(engine, channel)

    if not (found := dict(privacy.ask_about_each(privacy.used_first(engine, project.channels), drawbacks))):
        raise Failure("Slack shows none of its project's channels.")
    return min(found, key=found.__getitem__)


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


def _tell(engine: Engine, run_id: int, commit: str | None) -> bool:
    """Put where it is green on the card, unless that is decided. False while it is still being drafted."""
    with engine.change(run_id) as run:
        subject = run.read(run.subject)
        if any(step.state == "running" for step in run.steps()):
            return False
        if (
            isinstance(subject, Breakage)
            and bool(subject.green_at) != bool(commit)
            and run.row.state != "forgotten"
        ):
            records.revise(run.session, run.subject, subject.model_copy(update={"green_at": commit}), None)
            for row in run.records.values():
                if row.state == "open" and isinstance(bug := run.read(row), Bug):
                    records.revise(run.session, row, bug.passing(commit), row.author)
            run.log("ci", "green" if commit else "red", f"{run.subject.name} at {commit or subject.commit}")
    return True
