"""Stores a person's turn, which is their part in one day's stand-up: the ask, and their answer or skip."""

import datetime as dt
import re
import time
from collections.abc import Collection, Mapping

from agents.text import day as named
from bot.engine.core import Engine
from bot.engine.run import Refused
from bot.features.standups import blockers, queries, summaries
from bot.features.standups.routine import BLOCKED, LONG_COMMAND, WEEK, Routine
from bot.store.tables import BlockerRow, ParticipantRow, TurnRow

UNPRINTABLE = re.compile(r"[\x00-\x08\x0b-\x1f]")


def find(engine: Engine, channel: str, day: dt.date, user: str) -> TurnRow | None:
    with engine.database.read() as session:
        return session.get(TurnRow, (channel, day, user))


def owed(routine: Routine, person: ParticipantRow, day: dt.date, turn: TurnRow | None) -> bool:
    """Return whether the summary is still to come and still needs the person's answer."""
    waits = turn is None or (turn.state == "due" and turn.run_id is None)
    in_time = routine.meets(day) and time.time() < routine.closes(day)
    return waits and in_time and not routine.excuses(person, day)


def note_asked(engine: Engine, person: ParticipantRow, day: dt.date, dm: str) -> None:
    with engine.database.write() as session:
        turn = queries.turn(session, person, day)
        turn.asked_at, turn.dm = turn.asked_at or time.time(), dm


def begin(engine: Engine, routine: Routine, person: ParticipantRow, day: dt.date) -> TurnRow:
    """Freeze the questions of their form, so that new settings put no answer under another question."""
    _require_recent(routine, day)
    with engine.database.write() as session:
        turn = queries.turn(session, person, day)
        if turn.state != "answered":
            turn.questions = routine.questions
    return turn


def submit(
    engine: Engine,
    routine: Routine,
    person: ParticipantRow,
    day: dt.date,
    typed: Mapping[str, str | None],
    cleared: Collection[int] = (),
) -> None:
    """Save an answer, and update the summaries that show it.

    `typed` is by the keys of the questions, and `cleared` has the ids of earlier blockers that are cleared.
    """
    _require_recent(routine, day)
    with engine.database.write() as session:
        turn = queries.turn(session, person, day)
        turn.questions = turn.questions or routine.questions
        texts = {key: UNPRINTABLE.sub("", typed.get(key) or "").strip() for key in turn.questions}
        answers = {key: text for key, text in texts.items() if text}
        if not (answers or cleared):
            raise Refused(f"Answer at least one question. To pass, use Skip or {LONG_COMMAND} skip.")
        earlier = queries.open_blockers(session, person, before=day)
        for blocker in earlier:
            if blocker.id in cleared:
                blocker.cleared_by, blocker.cleared_at = person.name, time.time()
        if blocker_changed := answers.get(BLOCKED) != turn.answers.get(BLOCKED):
            listed = [blocker for blocker in earlier if not blocker.cleared_at]
            blockers.record(session, turn, answers.get(BLOCKED, ""), listed)
        turn.state, turn.answers, turn.answered_at = "answered", answers, turn.answered_at or time.time()
    if time.time() >= routine.closes(day):
        summaries.close(engine, routine, person.channel, day)
    else:
        summaries.refresh(engine, person.channel, day)
    if blocker_changed:
        summaries.refresh_since(engine, person.channel, day)
    if cleared:
        summaries.refresh_latest(engine, person.channel)


def skip(engine: Engine, routine: Routine, person: ParticipantRow, day: dt.date) -> None:
    _require_recent(routine, day)
    with engine.database.write() as session:
        turn = queries.turn(session, person, day)
        if turn.state == "answered":
            raise Refused(f"You have already answered for {named(day)}, and that stands. You can edit it.")
        turn.state = "skipped"
    summaries.refresh(engine, person.channel, day)


def blockers_of(engine: Engine, person: ParticipantRow, before: dt.date) -> list[BlockerRow]:
    with engine.database.read() as session:
        return queries.open_blockers(session, person, before)


def blocker(engine: Engine, blocker_id: int) -> BlockerRow:
    with engine.database.read() as session:
        row = session.get(BlockerRow, blocker_id)
    if row is None:
        raise Refused("That blocker has been taken out of its answer.")
    return row


def set_cleared(engine: Engine, blocker: BlockerRow, by: str | None, seen_on: dt.date) -> None:
    """Clear a blocker in the name of `by`, or list it again if that is None.

    Only the latest summary and that of `seen_on` are updated.
    """
    with engine.database.write() as session:
        row = session.get(BlockerRow, blocker.id, with_for_update=True)
        if row and bool(row.cleared_by) != bool(by):
            row.cleared_by, row.cleared_at = by, time.time() if by else None
    summaries.refresh(engine, blocker.channel, seen_on)
    summaries.refresh_latest(engine, blocker.channel)


def _require_recent(routine: Routine, day: dt.date) -> None:
    if day < routine.date_of(time.time()) - WEEK:
        raise Refused(
            f"The stand-up of {named(day)} is over a week old. {LONG_COMMAND} opens the current one."
        )
