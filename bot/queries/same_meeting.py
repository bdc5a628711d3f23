"""Finds a meeting that a channel already has, also in another tool's layout or transcription."""

import datetime as dt
import re
import unicodedata
from collections.abc import Iterator
from itertools import accumulate

from sqlalchemy import select
from sqlalchemy.orm import Session

from agents.records import short_hash
from agents.records.meeting import Meeting
from agents.records.transcript import Transcript
from bot.store import runs
from bot.store.tables import RecordRow, RunRow

COMPARED = 12
"""How many of the channel's meetings of about that day are compared, and how many of its latest."""
GRACE = dt.timedelta(days=1)
"""Two exports may date one meeting in different time zones."""
PIECE = 20
"""Bytes of UTF-8: four or five English words, or seven Chinese characters."""
STRETCH = 40
"""The most pieces in a stretch, which is about a minute of speech."""
SHARED_OVERALL, SHARED_IN_STRETCH = 0.35, 0.1


def content_of(transcript: Transcript) -> str:
    """Return the hash of the words, which a run stores as its `content`."""
    return short_hash([(line.speaker, line.text) for line in transcript.lines])


def earlier_run(
    session: Session, row: RunRow, meeting: Meeting, transcript: Transcript, after: int = 0
) -> RunRow | None:
    """Return the run in `row`'s channel that has this meeting. `row` need not be stored.

    One upload repeats another only if it has exactly its words, as it may be a corrected copy. Only runs
    with ids above `after` are compared more loosely.
    """
    exact = runs.with_content(session, row.channel, content_of(transcript))
    if exact and exact.id != row.id:
        return exact
    for other, its_meeting in _nearby(session, row, meeting.date, after):
        comparable = not (row.file and other.file) and _may_be_one_day(meeting, its_meeting)
        if comparable and (earlier := runs.transcript(session, other.id)) and repeats(transcript, earlier):
            return other
    return None


def repeats(transcript: Transcript, earlier: Transcript) -> bool:
    """Return whether all of a transcript is in an earlier one, allowing for words that were heard otherwise.

    Every stretch must be there, so a meeting is no repeat of its first half, or of one that opens alike.
    """
    new, old = _letters(transcript), _letters(earlier)
    known = {old[at : at + PIECE] for at in range(len(old))}
    found = [new[at : at + PIECE] in known for at in range(0, len(new) - PIECE + 1, PIECE)]
    if not found:
        return new == old
    stretch, sums = min(STRETCH, len(found) // 10 + 1), [0, *accumulate(found)]
    fewest = min(end - start for start, end in zip(sums, sums[stretch:], strict=False))
    return sums[-1] >= SHARED_OVERALL * len(found) and fewest >= SHARED_IN_STRETCH * stretch


def _letters(transcript: Transcript) -> bytes:
    said = unicodedata.normalize("NFKC", "".join(line.text for line in transcript.lines))
    return re.sub(r"[\W_]+", "", said.casefold()).encode()


def _nearby(session: Session, row: RunRow, day: dt.date, after: int) -> Iterator[tuple[RunRow, Meeting]]:
    meetings = select(RunRow, RecordRow.body).join(RecordRow).where(RecordRow.kind == Meeting.kind)
    meetings = meetings.where(RunRow.channel == row.channel, RunRow.content.is_not(None), RunRow.id > after)
    latest = meetings.order_by(RunRow.held.desc(), RunRow.id.desc()).limit(COMPARED)
    seen = {row.id}
    for query in (latest.where(RunRow.held.between(day - GRACE, day + GRACE)), latest):
        for other, body in session.execute(query).all():
            if other.id not in seen:
                seen.add(other.id)
                yield other, Meeting.model_validate(body)


def _may_be_one_day(one: Meeting, other: Meeting) -> bool:
    """An assumed date is that of the upload, so it says only that the meeting was no later."""
    first, last = sorted((one, other), key=lambda meeting: meeting.date)
    return last.date_assumed or last.date - first.date <= GRACE
