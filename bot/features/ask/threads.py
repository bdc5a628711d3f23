"""What a thread is about, and which of a meeting's items a reply points at. No model decides either."""

import math
import re
from collections.abc import Mapping

from sqlalchemy import ColumnElement, func, select
from sqlalchemy.orm import Session

from agents.records.answer import Answer
from agents.records.inquiry import Inquiry
from agents.records.item import Item
from agents.records.meeting import Meeting
from agents.records.suggestion import Suggestion
from agents.text import terms
from agents.text.record_ids import is_named
from agents.text.relevance import stem
from bot.engine.core import Engine
from bot.engine.run import Run
from bot.events.requests import mention_key
from bot.store.runs import is_direct
from bot.store.tables import IntentRow, RecordRow, RevisionRow, RunRow

SHARED_WORDS = 3
"""The fewest words, besides fillers, that a reply must share with an item that has as many."""
MOST = 0.6


def subjects(session: Session, kinds: list[str], *where: ColumnElement[bool]) -> list[RecordRow]:
    """Return the subjects of these kinds, of the runs that meet the conditions, oldest first."""
    live = select(RunRow.id).where(RunRow.state != "forgotten", *where)
    of_runs = select(RecordRow).where(RecordRow.run_id.in_(live), RecordRow.leg_id.is_(None))
    # The kind is checked here, or SQLite starts from its index and visits every meeting or question.
    return [row for row in session.scalars(of_runs.order_by(RecordRow.id)).unique() if row.kind in kinds]


def begins(session: Session, channel: str, thread: str) -> ColumnElement[bool]:
    """Match the run that the thread's first message began or belongs to."""
    posted = select(RunRow.id).join(IntentRow).where(IntentRow.receipt == thread)
    # An owner's message in a DM belongs to a run of its meeting's channel.
    here = (RunRow.channel == channel) | IntentRow.key.contains(f" {channel}") & is_direct(channel)
    asked = select(RunRow.id).filter_by(origin=mention_key(channel, thread))
    return RunRow.id.in_([*session.scalars(posted.where(here)), *session.scalars(asked)])


def belongs(session: Session, channel: str, thread: str) -> ColumnElement[bool]:
    """Match every run of the thread."""
    return begins(session, channel, thread) | (RunRow.thread == thread) & (RunRow.channel == channel)


def is_conversation(engine: Engine, channel: str, thread: str) -> bool:
    """Return whether the thread began with a question to the bot, or with its answer."""
    with engine.database.read() as session:
        return bool(subjects(session, [Inquiry.kind], begins(session, channel, thread)))


def meeting_of(engine: Engine, channel: str, thread: str) -> RecordRow | None:
    """Return the thread's latest meeting. A suggestion counts only in a thread that it began."""
    kinds = [name for name, kind in engine.routing.kinds.items() if issubclass(kind, Meeting)]
    with engine.database.read() as session:
        meetings = subjects(session, kinds, belongs(session, channel, thread))
        held = [row for row in meetings if row.kind != Suggestion.kind]
        return next(reversed(held or subjects(session, kinds, begins(session, channel, thread))), None)


def has_asked_back(engine: Engine, channel: str, thread: str, user: str, at: float) -> bool:
    """Return whether the bot's reply to the user's latest message to it in the thread was a question."""
    with engine.database.read() as session:
        asked = subjects(
            session, [Inquiry.kind], belongs(session, channel, thread), RunRow.started_by == user
        )
    if not asked:
        return False
    with engine.view(asked[-1].run_id) as run:
        return any(isinstance(one, Answer) and one.asks_back for one in map(run.read, _made_by(run, at)))


def names_a_record(run: Run, text: str) -> bool:
    """Return whether the text has a record's id, or the key of what was filed for one of the run's.

    An id counts whether or not it exists, or a reply would show that a hidden one does.
    """
    prefixes = {kind.prefix for kind in run.routing.kinds.values()}
    typed = re.findall(r"(?<![\w/-])([A-Z]+)-\d+\b", terms.folded(text).upper())
    return not prefixes.isdisjoint(typed) or any(is_named(place.key, text) for place in run.places.values())


def items_repeated(run: Run, text: str, at: float = math.inf) -> tuple[str, ...]:
    """Return the ids of the run's items whose lines the text unmistakably repeats."""
    records = {row.name: run.read(row) for row in _made_by(run, at) if row.state not in ("retired", "aside")}
    return lines_repeated({name: one.text for name, one in records.items() if isinstance(one, Item)}, text)


def lines_repeated(lines: Mapping[str, str], text: str) -> tuple[str, ...]:
    """Return the keys of the lines that share the most words with the text, if that is most of either."""
    said, shared = _words(text), {}
    for key, line in lines.items():
        words = _words(line)
        count = len(said & words)
        if count >= max(SHARED_WORDS, MOST * min(len(said), len(words))) or count == len(words) > 1:
            shared[key] = count
    return tuple(key for key, count in shared.items() if count == max(shared.values()))


def _made_by(run: Run, at: float) -> list[RecordRow]:
    """Return the records that the run had at a moment, as catching up sees old replies a second time."""
    made = select(RevisionRow.record_id, func.min(RevisionRow.at)).join(RecordRow)
    made = made.where(RecordRow.run_id == run.row.id).group_by(RevisionRow.record_id)
    later = {id for id, first in run.session.execute(made) if first > at}
    return [row for row in run.records.values() if row.id not in later]


def _words(text: str) -> set[str]:
    return {stem(term) for term in terms.found_by(text) if term.isalnum()}
