"""Opens a decision, and starts the run that attaches a file of results."""

import datetime as dt
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from sqlalchemy import select
from sqlalchemy.exc import IntegrityError

from agents.experiments.columns import columns_for
from agents.interfaces.memory import Entry
from agents.records.experiments import OpenDecision, Opening, Results
from agents.text import clipped
from agents.text.credentials import masked
from bot.engine import control
from bot.engine.core import Engine
from bot.engine.run import Refused
from bot.engine.walk import start_route
from bot.features.experiments import readers
from bot.queries.entries import entries
from bot.queries.memory import ProjectMemory
from bot.routing import name_of
from bot.store.tables import RecordRow, RunRow

HOW_TO_OPEN = "Open one with /countersign experiment."


def open_decision(engine: Engine, origin: str, channel: str, by: str, decision: OpenDecision) -> None:
    """A second call with the same origin does nothing."""
    row = RunRow(origin=origin, channel=channel, started_by=by, state="active", occasion=True)
    row.held = dt.datetime.now(dt.UTC).date()
    with suppress(IntegrityError), engine.change(row) as run:
        leg = start_route(run, name_of(Opening), run.add(Opening(), RecordRow(state="given", offline=False)))
        card = run.add(decision, RecordRow(leg_id=leg.id, state="checking", author=by, offline=False))
        run.log(by, "added", card.name)


def undecided(engine: Engine, channel: str) -> list[Entry[OpenDecision]]:
    """Those that results can be attached to from this channel, with its own that wait for approval."""
    found: list[Entry[Any]] = ProjectMemory(engine, channel).find(RecordRow.kind == OpenDecision.kind)
    return [one for one in found if one.state in ("draft", "approved") and not one.closed]


def own(engine: Engine, channel: str) -> list[Entry[OpenDecision]]:
    """As `undecided`, but none of another channel's. It asks Slack nothing, as the id may be anything."""
    with engine.database.read() as session:
        where = (RecordRow.kind == OpenDecision.kind, RunRow.channel == channel)
        found: list[Entry[Any]] = entries(session, engine.routing, channel, where)
    return [one for one in found if one.state in ("draft", "approved") and not one.closed]


def lacking(engine: Engine, file: str, decisions: Sequence[str]) -> tuple[str, ...]:
    """Those that this Slack file has not been attached to."""
    query = select(RecordRow.body).filter_by(kind=Results.kind).join(RunRow).filter_by(file=file)
    with engine.database.read() as session:
        served = {name for body in session.scalars(query) for name in body["decisions"]}
    return tuple(name for name in decisions if name not in served)


def home_of(engine: Engine, decision: str) -> str | None:
    query = select(RunRow.channel).join(RecordRow).filter_by(name=decision, kind=OpenDecision.kind)
    with engine.database.read() as session:
        return session.scalar(query)


def has_started(engine: Engine, origin: str) -> bool:
    with engine.database.read() as session:
        return session.scalar(select(RunRow.id).filter_by(origin=origin)) is not None


def matched(
    text: str, source: str, decisions: Sequence[Entry[OpenDecision]], run: str | None = None
) -> Results:
    """Raises Refused if it can't be read, or if none of the decisions uses its metrics."""
    if not decisions:
        raise Refused(f"There is no open decision here to attach results to. {HOW_TO_OPEN}")
    metrics = {one.id: [test.metric for test in one.record.tests] for one in decisions}
    wanted = list(dict.fromkeys(metric for names in metrics.values() for metric in names))
    try:
        reading = readers.read_text(text, wanted, run)
    except readers.Unreadable as why:
        raise Refused(str(why)) from None
    experiments = reading.experiments
    columns = list(dict.fromkeys(column for one in experiments for column in one.columns))
    users = tuple(id for id, names in metrics.items() if any(columns_for(name, columns) for name in names))
    if not users:
        raise Refused(
            f"No open decision uses its metrics. It has {clipped(', '.join(columns), 300)}, "
            f"and the criteria name {clipped(', '.join(wanted), 300)}."
        )
    return Results(
        source=clipped(masked(source), 60), decisions=users, experiments=experiments, notes=reading.notes
    )


def attach(engine: Engine, row: RunRow, found: Results) -> bool:
    """False if a run has that origin or content already."""
    row.state = "active"
    return control.start_once(engine, row, found) is not None
