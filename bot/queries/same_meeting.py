"""Finds a meeting that a channel already has, also in another tool's layout or transcription."""

import datetime as dt
import heapq
import re
import unicodedata
import zlib
from collections.abc import Iterator
from itertools import accumulate

from sqlalchemy import select
from sqlalchemy.orm import Session

from agents.records import short_hash
from agents.records.meeting import Meeting
from agents.records.transcript import Transcript
from bot.store import runs
from bot.store.tables import RecordRow, RunRow

COMPARED = 20
"""The most meetings with which one is compared."""
LATEST_UPLOAD = dt.timedelta(days=30)
"""How long after a meeting a copy with no date is still compared with it."""
GRACE = dt.timedelta(days=1)
"""Two exports may date one meeting in different time zones."""
PIECE = 20
"""Bytes of UTF-8: four or five English words, or seven Chinese characters."""
STRETCH = 40
"""The most pieces in a stretch, which is about a minute of speech."""
SHARED_OVERALL, SHARED_IN_STRETCH = 0.2, 0.05
"""Two meetings of a series share under 0.01 of their pieces, and a copy with every fifth word wrong 0.3."""
SKETCHED = 48
"""How many checksums a sketch has."""


def content_of(transcript: Transcript) -> str:
    """Return the hash of the words, which a run stores as its `content`."""
    return short_hash([(line.speaker, line.text) for line in transcript.lines])


def sketch_of(transcript: Transcript) -> str:
    """Return the lowest checksums of its pieces, which a run stores as its `sketch`. They give no words."""
    return " ".join(map(str, heapq.nsmallest(SKETCHED, _checksums(_letters(transcript)))))


def earlier_run(
    session: Session, row: RunRow, meeting: Meeting, transcript: Transcript, after: int = 0
) -> RunRow | None:
    """Return the run in `row`'s channel that has this meeting. `row` need not be stored.

    One upload repeats another only if it has exactly its words, as it may be a corrected copy. A forgotten
    meeting counts too, unless a person brings it again. Runs with ids up to `after` are only matched exactly.
    """
    exact = runs.with_content(session, row.channel, content_of(transcript))
    if exact and exact.id != row.id:
        return exact
    for other in _nearby(session, row, meeting, after):
        if earlier := runs.transcript(session, other.id):
            if repeats(transcript, earlier):
                return other
        elif not row.by_a_person and _fits(transcript, other.sketch or ""):
            return other
    return None


def repeats(transcript: Transcript, earlier: Transcript) -> bool:
    """Return whether all of a transcript is in an earlier one, allowing for words that were heard otherwise.

    Every stretch must be there, so a meeting is no repeat of its first half, or of one that opens alike.
    """
    new, old = _letters(transcript), _letters(earlier)
    known = set(_pieces(old))
    found = [piece in known for piece in _pieces(new, step=PIECE)]
    if not found:
        return new == old
    stretch, sums = min(STRETCH, len(found) // 10 + 1), [0, *accumulate(found)]
    fewest = min(end - start for start, end in zip(sums, sums[stretch:], strict=False))
    return sums[-1] >= SHARED_OVERALL * len(found) and fewest >= SHARED_IN_STRETCH * stretch


def _fits(transcript: Transcript, sketch: str) -> bool:
    kept = set(map(int, sketch.split()))
    return len(kept & _checksums(_letters(transcript))) > SHARED_OVERALL * len(kept)


def _letters(transcript: Transcript) -> bytes:
    said = unicodedata.normalize("NFKC", "".join(line.text for line in transcript.lines))
    return re.sub(r"[\W_]+", "", said.casefold()).encode()


def _pieces(letters: bytes, step: int = 1) -> Iterator[bytes]:
    return (letters[at : at + PIECE] for at in range(0, len(letters) - PIECE + 1, step))


def _checksums(letters: bytes) -> set[int]:
    return set(map(zlib.crc32, _pieces(letters)))


def _nearby(session: Session, row: RunRow, meeting: Meeting, after: int) -> list[RunRow]:
    """Return the channel's meetings that may be this one, the nearest in date first."""
    around = RunRow.held.between(meeting.date - LATEST_UPLOAD, meeting.date + LATEST_UPLOAD)
    # As expressions, or SQLite starts from their indexes, and visits all of the channel's history.
    others = runs.held_in([row.channel]), RecordRow.kind.concat("") == Meeting.kind, RunRow.id + 0 > after
    query = select(RunRow, RecordRow.body).join(RecordRow).where(around, *others)
    query = query.where(RunRow.content.is_not(None) | RunRow.sketch.is_not(None))
    found = [
        other
        for other, body in session.execute(query.order_by(RunRow.held.desc()))
        if other.id != row.id and not (row.file and other.file)
        if _may_be_one(meeting, Meeting.model_validate(body))
    ]
    return sorted(found, key=lambda other: (abs(other.held - meeting.date), -other.id))[:COMPARED]


def _may_be_one(one: Meeting, other: Meeting) -> bool:
    """Return whether all but their words allow it. An assumed date says only that a meeting was no later."""
    if one.held_in and other.held_in:
        return False  # Their service lists them as two.
    first, last = sorted((one, other), key=lambda meeting: meeting.date)
    return last.date_assumed or last.date - first.date <= GRACE
