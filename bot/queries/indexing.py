"""Brings the search index up to date with the runs: ahead of need in the poll, and briefly for a question."""

import logging
import time
from collections import deque
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import partial

from sqlalchemy import ColumnElement, select
from sqlalchemy.orm import Session

from agents.interfaces.search import searchable_text
from agents.records.bulletin import Bulletin
from agents.records.meeting import Discussion, Meeting
from agents.records.transcript import Line, Transcript
from agents.reports.work import AnyEntry, known_as
from bot.engine.core import Engine
from bot.engine.run import kind_of
from bot.queries.entries import entries
from bot.routing import ALONE
from bot.store import embedding, passages, similarity
from bot.store.passages import Embed, Text
from bot.store.tables import LegRow, RecordRow, RunRow, TranscriptRow

log = logging.getLogger(__name__)

PASSAGE = 300
"""Characters. One vector for much more would blur what each line is about."""
VECTORS = 16
"""Made at a time, which takes a fraction of a second."""
CATCH_UP_SECONDS = 3
"""Seconds that a question waits for the index to catch up, once for terms and once for meanings."""
POLL_SECONDS = 20
"""After this long, the poll's other jobs get their turn."""


def keep_up(engine: Engine) -> None:
    """Bring the index up to date, for as long as one poll can spare.

    With nothing new it is two queries. It loads the model only for new text, and never downloads it.
    """
    keep_going, model = within(engine, POLL_SECONDS), engine.settings.config.similarity_model
    index_terms(engine, keep_going)
    with engine.database.read() as session:
        waiting = passages.unembedded(session, model, 1)
    if waiting and keep_going() and embedding.load_if_cached(model):
        index_meanings(engine, keep_going)


def within(engine: Engine, seconds: float) -> Callable[[], bool]:
    """Return a function that is true until the time is up, or the bot is stopping."""
    end = time.monotonic() + seconds
    return lambda: time.monotonic() < end and not engine.winding_down


def index_terms(
    engine: Engine, keep_going: Callable[[], bool], channels: Collection[str] | None = None
) -> bool:
    """Index the words of the runs that have changed. Return False if some are left."""
    with engine.database.read() as session:
        left = deque(passages.changed_runs(session, channels))
    whole = True
    while left and keep_going():
        run = left.popleft()
        try:
            if not _index(engine, run, keep_going):
                left.append(run)  # One that is at work may change between the reading and the writing.
        except Exception as error:  # One run's trouble keeps no other out of the index.
            log.warning("Could not index run %s: %s", run, type(error).__name__, extra={"run": run})
            whole = False
    return whole and not left


def index_meanings(
    engine: Engine,
    keep_going: Callable[[], bool],
    *where: ColumnElement[bool],
    embed: Embed | None = None,
    batch: int = VECTORS,
) -> bool:
    """Make the missing vectors, and return False if some are left. `embed` stands in for the model."""
    model = engine.settings.config.similarity_model
    while True:
        with engine.database.read() as session:
            texts = passages.unembedded(session, model, batch, *where)
        if not (texts and keep_going()):
            return not texts
        passages.embed(engine.database, model, texts, embed or partial(similarity.compact, model))


def is_searched(entry: AnyEntry) -> bool:
    """Return whether a record belongs in the index.

    Reports, digests and answers only repeat other words, some of which nobody has approved.
    """
    record = entry.record
    return not (record.auto_updated or record.quiet or isinstance(record, Bulletin))


def _index(engine: Engine, run_id: int, keep_going: Callable[[], bool]) -> bool:
    with engine.database.read() as session:
        run = session.get_one(RunRow, run_id)
        approved = [RecordRow.run_id == run_id, RecordRow.reviews.any(verdict="approved")]
        found = entries(session, engine.routing, [run.channel], approved)
        texts = [_of_record(entry) for entry in found if entry.state == "approved" and is_searched(entry)]
        texts += map(_of_lines, _passages(_meeting_lines(engine, session, run)))
    return passages.replace(engine.database, run_id, run.version, texts, keep_going)


def _meeting_lines(engine: Engine, session: Session, run: RunRow) -> Sequence[Line]:
    """Return a meeting's lines.

    A trial, a Slack thread, or an upload that no member has started has none to index.
    """
    if run.state == "waiting" or not (row := session.get(TranscriptRow, run.id)):
        return ()
    legs = select(LegRow.trigger, RecordRow).join(RecordRow, RecordRow.name == LegRow.subject)
    trigger, subject = (
        session.execute(legs.where(LegRow.run_id == run.id).order_by(LegRow.id)).unique().all()[0]
    )
    kind = kind_of(engine.routing, subject)
    if trigger.startswith(ALONE) or not issubclass(kind, Meeting) or issubclass(kind, Discussion):
        return ()
    return Transcript.model_validate_json(row.body).lines


def _passages(lines: Sequence[Line]) -> Iterator[Sequence[Line]]:
    """Split lines into passages.

    Each begins with the last line of the one before, so that no phrase falls between two.
    """
    start = size = 0
    for end, line in enumerate(lines, 1):
        size += len(line.text)
        if size >= PASSAGE or end == len(lines):
            yield lines[max(start - 1, 0) : end]
            start, size = end, 0


def _of_record(entry: AnyEntry) -> Text:
    words = searchable_text(entry)
    return Text(words, f"{words} {entry.record.kind} {entry.id} {known_as(entry)}", record=entry.id)


def _of_lines(lines: Sequence[Line]) -> Text:
    words = " ".join(line.text for line in lines)
    speakers = " ".join(dict.fromkeys(line.speaker or "" for line in lines))
    return Text(words, f"{words} {speakers}", lines=(lines[0].n, lines[-1].n))
