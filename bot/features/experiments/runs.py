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
    """Start a run with the decision as a draft. A second call with the same origin does nothing."""
    row = RunRow(origin=origin, channel=channel, started_by=by, occasion=True)
    row.held = dt.datetime.now(dt.UTC).date()
    with suppress(IntegrityError), engine.change(row) as run:
        start_route(run, name_of(Opening), run.add_given(Opening()))
        run.log(by, "added", run.add_draft(decision, author=by).name)


def undecided(engine: Engine, channel: str) -> list[Entry[OpenDecision]]:
    """Return the open decisions that this channel can attach results to, its own drafts included."""
    found: list[Entry[Any]] = ProjectMemory(engine, channel).find(RecordRow.kind == OpenDecision.kind)
    return _still_open(found)


def undecided_in(engine: Engine, channel: str) -> list[Entry[OpenDecision]]:
    """Return only the channel's own open decisions. It asks Slack nothing, as the id may be anything."""
    with engine.database.read() as session:
        where = (RecordRow.kind == OpenDecision.kind, RunRow.channel == channel)
        found: list[Entry[Any]] = entries(session, engine.routing, [channel], where)
    return _still_open(found)


def _still_open(decisions: Sequence[Entry[OpenDecision]]) -> list[Entry[OpenDecision]]:
    return [entry for entry in decisions if entry.state in ("draft", "approved") and not entry.closed]


def not_attached_to(engine: Engine, file: str, decisions: Sequence[str]) -> tuple[str, ...]:
    """Return those of the decisions that this Slack file has not been attached to."""
    query = select(RecordRow.body).filter_by(kind=Results.kind).join(RunRow).filter_by(file=file)
    with engine.database.read() as session:
        served = {name for body in session.scalars(query) for name in body["decisions"]}
    return tuple(name for name in decisions if name not in served)


def channel_of(engine: Engine, decision: str) -> str | None:
    query = select(RunRow.channel).join(RecordRow).filter_by(name=decision, kind=OpenDecision.kind)
    with engine.database.read() as session:
        return session.scalar(query)


def has_started(engine: Engine, origin: str) -> bool:
    with engine.database.read() as session:
        return session.scalar(select(RunRow.id).filter_by(origin=origin)) is not None


def matched(
    text: str, source: str, decisions: Sequence[Entry[OpenDecision]], run: str | None = None
) -> Results:
    """Read results for the decisions that use their metrics.

    Raises Refused if the text can't be read, or if no decision uses its metrics.
    """
    if not decisions:
        raise Refused(f"There is no open decision here to attach results to. {HOW_TO_OPEN}")
    metrics = {entry.id: [test.metric for test in entry.record.tests] for entry in decisions}
    wanted = list(dict.fromkeys(metric for names in metrics.values() for metric in names))
    try:
        reading = readers.read_text(text, wanted, run)
    except readers.Unreadable as why:
        raise Refused(str(why)) from None
    experiments = reading.experiments
    columns = list(dict.fromkeys(column for experiment in experiments for column in experiment.columns))
    matching = tuple(id for id, names in metrics.items() if any(columns_for(name, columns) for name in names))
    if not matching:
        raise Refused(
            f"No open decision uses its metrics. It has {clipped(', '.join(columns), 300)}, "
            f"and the criteria name {clipped(', '.join(wanted), 300)}."
        )
    return Results(
        source=clipped(masked(source), 60), decisions=matching, experiments=experiments, notes=reading.notes
    )


def attach(engine: Engine, row: RunRow, found: Results) -> bool:
    """Start the run that holds the results. Return False if a run has that origin or content already."""
    return control.start_once(engine, row, found) is not None
