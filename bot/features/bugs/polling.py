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
from bot.engine.core import Engine
from bot.integrations.forge import Build, HostedForge
from bot.queries.channels import ask_about_each, sees_only_itself, used_first
from bot.repeat import logging_failure
from bot.settings import Project
from bot.store import records
from bot.store.tables import UNASKED, RedCheckRow, RunRow

MAX_LINES = 200


def poll_ci(engine: Engine) -> None:
    for title, project in engine.settings.config.projects.items():
        for name, source in project.repositories.items():
            with logging_failure(f"the CI of {source.hosted_as}"):
                if source.triage_red_ci and (
                    forge := engine.integrations(project.channels[0]).hosted_forge(name)
                ):
                    _poll_repository(engine, project, f"{title} {forge.name.lower()}", forge)


def _poll_repository(engine: Engine, project: Project, watched: str, forge: HostedForge) -> None:
    build = forge.checks.build()
    if new := build.red.keys() - {check.name for check in _red_checks(engine, watched)}:
        _store_failures(engine, watched, forge, build, new)
    known = _red_checks(engine, watched)
    for origin in {check.origin for check in known if check.run_id is None and check.name in build.red}:
        ours = {check.name for check in known if check.origin == origin}
        _start_triage(engine, project, origin, ours, forge, build)
    for origin in {check.origin for check in known if check.name in build.green}:
        _clear_passing(
            engine, [check for check in _red_checks(engine, watched) if check.origin == origin], build
        )


def _red_checks(engine: Engine, watched: str) -> Sequence[RedCheckRow]:
    with engine.database.read() as session:
        return session.scalars(
            select(RedCheckRow).filter_by(watched=watched).order_by(RedCheckRow.name)
        ).all()


def _store_failures(engine: Engine, watched: str, forge: HostedForge, build: Build, names: set[str]) -> None:
    """Store new failures. Each joins a breakage that is still red, unless it passed when that began."""
    known, rows = _red_checks(engine, watched), []
    for check in {check.origin: check for check in known if check.name in build.red}.values():
        joining = names - _passed_at_start(engine, forge, check)
        rows += [
            RedCheckRow(watched=watched, name=name, origin=check.origin, run_id=check.run_id)
            for name in joining
        ]
        names = names - joining
    for check in {check.origin: check for check in known if check.name in build.pending}.values():
        # Whether the others are part of it, or came with its fix, is known once it has run.
        names = names and names & _passed_at_start(engine, forge, check)
    if names:
        origin = f"red {short_hash([watched, build.commit, min(map(build.red.__getitem__, names))])}"
        rows += [RedCheckRow(watched=watched, name=name, origin=origin) for name in names]
    with suppress(IntegrityError), engine.database.write() as session:  # Another worker saw it too.
        session.add_all(rows)


def _passed_at_start(engine: Engine, forge: HostedForge, check: RedCheckRow) -> set[str]:
    """Return the checks that passed at the commit where this check's breakage began."""
    if not check.run_id:
        return set()
    with engine.view(check.run_id) as run:
        subject = run.read(run.subject)
    return forge.checks.passed(subject.commit) if isinstance(subject, Breakage) else set()


def _start_triage(
    engine: Engine, project: Project, origin: str, checks: set[str], forge: HostedForge, build: Build
) -> None:
    """Start the triage of a breakage, with the commit's message and the failures as its transcript."""
    said = [("commit", build.message)]
    failures = (failure for failure in forge.checks.failures(build.commit) if failure.name in checks)
    said += [(failure.name, text) for failure in failures for text in failure.text.splitlines()]
    said = [(name, text.strip()) for name, text in said if text.strip()][:MAX_LINES]
    lines = (
        Line(n=n, speaker=name, start=None, end=None, text=text) for n, (name, text) in enumerate(said, 1)
    )
    subject = Breakage(repository=forge.name, branch=build.branch, commit=build.commit, url=build.url)
    row = RunRow(origin=origin, channel=_channel_for_bug(engine, project), started_by=UNASKED)
    control.start_once(engine, row, subject, Transcript(format="ci", lines=tuple(lines)))
    with engine.database.read() as session:
        started = session.scalars(select(RunRow.id).filter_by(origin=origin)).one()
    # A force push can bring back the very failure that was said to be over.
    _set_green_at(engine, started, None)
    with engine.database.write() as session:
        session.execute(update(RedCheckRow).filter_by(origin=origin).values(run_id=started))


def _channel_for_bug(engine: Engine, project: Project) -> str:
    """Return the bug's channel. Avoid one with guests, and then a private one, which can't file it."""

    def drawbacks(channel: str) -> tuple[bool, bool]:
        return sees_only_itself(engine, channel), privacy.is_private(engine, channel)

    if not (found := dict(ask_about_each(used_first(engine, project.channels), drawbacks))):
        raise Failure("Slack shows none of its project's channels.")
    return min(found, key=found.__getitem__)


def _clear_passing(engine: Engine, checks: Sequence[RedCheckRow], build: Build) -> None:
    """Delete those of a breakage's checks that pass again. If all do, say so on its card first."""
    passing = [check for check in checks if check.name in build.green]
    ended_run = passing[0].run_id if passing and len(passing) == len(checks) else None
    if ended_run and not _set_green_at(engine, ended_run, build.commit):
        return
    with engine.database.write() as session:
        for check in passing:
            session.execute(delete(RedCheckRow).filter_by(origin=check.origin, name=check.name))


def _set_green_at(engine: Engine, run_id: int, commit: str | None) -> bool:
    """Show on an undecided card the commit at which CI passes, or that it fails again.

    Return False, and change nothing, while the card is still being drafted.
    """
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
