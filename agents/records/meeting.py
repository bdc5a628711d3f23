"""A meeting, and how its date is worked out from an upload."""

import datetime as dt
import re
from typing import Literal, Self

from agents.records import Card, Occasion, Record
from agents.records.meeting_title import MEETING, in_comment, in_file_name, is_meaningful, who_spoke
from agents.records.meeting_type import MeetingType as MeetingType
from agents.records.meeting_type import type_of
from agents.records.transcript import FROM_NOTES, FromNotes, Masked, Transcript
from agents.text import clipped
from agents.text.credentials import kinds_in, masked
from agents.text.dates import WEEKDAY, WEEKDAYS, Written, written
from agents.text.speech import substance

MAX_TITLE = 120
PARTIAL = "Part of this meeting has no transcript, so what was said then is missing here."
IMPORTED = "imported"
"""The variant of a meeting that came with a channel's history, until someone opens it for review."""

_ANOTHER_DAY = (
    r"\b(?:by|before|until|till|due|deadline|next|upcoming|previous|since|after|ahead of|moved?|will"
    r"|follow[- ]?up (?:to|on|from)|prep\w*|(?:for|at|in)\W*$)\b"
)


class Meeting(Record, frozen=True):
    """What an upload starts a run with. Its words are stored apart, and read as `ctx.run.transcript`."""

    kind = "meeting"
    prefix = "MTG"
    plural = "Meetings"

    title: str
    title_from: Literal["upload", "speakers"] | None = None
    """Where the title came from, for as long as the minute taker's may take its place."""
    date: dt.date
    date_assumed: bool = False
    type: MeetingType = "team"
    comment: str = ""
    speakers: tuple[str, ...] = ()
    held_in: str = ""
    """The service that it was fetched from, if any."""
    participants: tuple[str, ...] = ()
    """Who joined it, whether or not they spoke."""
    minutes_long: int | None = None
    from_notes: FromNotes = False
    partial: bool = False
    masked: tuple[Masked, ...] = ()
    """The credentials that were masked in its file's name and its comment. The transcript lists its own."""
    history: Literal["imported", "opened"] | None = None
    """Set if it came with a channel's history."""

    @property
    def held_on(self) -> dt.date:
        return self.date

    @property
    def rests_on_notes(self) -> bool:
        return self.from_notes

    @property
    def variant(self) -> str:
        return IMPORTED if self.history == "imported" else self.type

    @property
    def where(self) -> str:
        """What its participants are listed under."""
        return f"In {self.held_in or 'the call'}"

    def card(self) -> Card:
        length = (f"{self.minutes_long} min",) if self.minutes_long else ()
        count = len(self.speakers)
        voices = f"{count} speaker{'s' * (count != 1)}" if count else "speakers unknown"
        return Card(self.title, labels=(*length, FROM_NOTES if self.from_notes else voices))

    def dated(self, day: dt.date) -> Self:
        return self.model_copy(update={"date": day, "date_assumed": False})

    def titled(self, title: str) -> Self:
        return self.model_copy(update={"title": clipped(masked(title), MAX_TITLE), "title_from": None})

    def prefers(self, drafted: str) -> bool:
        """Return whether the minute taker's title is better than this one.

        It beats the upload's only if it came from the comment, which then has most of its words.
        """
        if not (self.title_from and is_meaningful(drafted)):
            return False
        words = substance(drafted)
        return self.title_from == "speakers" or len(words & substance(self.comment)) > len(words) / 2

    def forgotten(self) -> Self:
        kept = self.model_dump(include={"date", "date_assumed", "type", "held_in"})
        return self.__class__(title="Forgotten meeting", **kept)


class Discussion(Meeting, frozen=True):
    kind = "thread"
    prefix = "THR"
    plural = "Threads"

    chosen: tuple[int, ...] = ()
    """The lines of the message on which the shortcut was used."""

    def card(self) -> Card:
        count = len(self.speakers)
        return Card(self.title, labels=(f"{count} {'person' if count == 1 else 'people'}",))


class History(Occasion, frozen=True):
    """A channel's imported meetings, which share one message."""

    kind = "history"


def describe(transcript: Transcript, filename: str, comment: str, uploaded: dt.date) -> Meeting:
    given = {"the file's name": filename, "the comment": comment}
    found = [Masked(kind=kind, where=where) for where, text in given.items() for kind in kinds_in(text)]
    filename, comment = masked(filename), masked(comment)
    day = transcript.date or _day_in_name(filename, uploaded) or _day_in_comment(comment, uploaded)
    if not day and transcript.day_without_year:
        day = _plausible_day(Written(0, 0, None, frozenset([transcript.day_without_year])), uploaded)
    starts = [line.start for line in transcript.lines if line.start is not None]
    ends = [line.end or line.start or 0 for line in transcript.lines]
    titles = in_comment(comment), transcript.title or "", in_file_name(filename)
    title = next(filter(is_meaningful, titles), None)
    return Meeting(
        title=clipped(title or who_spoke(transcript.speakers), MAX_TITLE),
        title_from="upload" if title else "speakers",
        date=day or uploaded,
        date_assumed=day is None,
        type=type_of(filename, comment, transcript.speakers),
        comment=comment,
        speakers=tuple(transcript.speakers),
        minutes_long=round((max(ends) - min(starts)) / 60) or None if starts else None,
        from_notes=transcript.notes,
        partial=transcript.partial,
        masked=tuple(found),
    )


def _day_in_name(filename: str, uploaded: dt.date) -> dt.date | None:
    days = (_plausible_day(date, uploaded) for date in written(filename))
    return next(filter(None, days), None)


def _day_in_comment(comment: str, uploaded: dt.date) -> dt.date | None:
    """Return the meeting's day, if the upload's comment gives it.

    Comments also name deadlines and other events, so a day counts only where it is tied to the meeting.
    """
    mentions = [(date.start, date.end, _plausible_day(date, uploaded)) for date in written(comment)]
    if not any(day for *_, day in mentions):
        pattern = rf"(?i)\b(last )?(today|this (?:morning|afternoon)|yesterday|{WEEKDAY})\b"
        mentions = [
            (*m.span(), _recent(m[2].casefold(), m[1], uploaded)) for m in re.finditer(pattern, comment)
        ]
    days = {day for start, end, day in mentions if day and _names_the_meeting(comment[:start], comment[end:])}
    return days.pop() if len(days) == 1 else None


def _names_the_meeting(before: str, after: str) -> bool:
    before = re.split(r"[.!?;]\s|\n", before)[-1].casefold()
    before = re.sub(rf"({WEEKDAY},? )?(the )?$", "", before, count=1)
    after = re.split(r"[.!?;,]\s|\n", after)[0].casefold()
    if re.search(_ANOTHER_DAY, re.split(r",\s", before)[-1]) or re.match(r"\W*(is the )?deadline", after):
        return False
    alone = not re.search(r"\w", before + after)
    introduced = re.search(rf"(\b{MEETING}( (was|is|on|of|from))*|\b(from|date|held( on)?))\W*$", before)
    return bool(alone or introduced or re.match(rf"(['’]s)?( [\w-]+){{0,2}} {MEETING}\b", after))


def _plausible_day(date: Written, uploaded: dt.date) -> dt.date | None:
    # A day's grace, since the uploader's calendar may be ahead of the server's.
    latest = uploaded + dt.timedelta(1)
    day = date.last_by(latest)
    # With no year, a date that was last seen many months ago is more likely one to come.
    return day if day and day <= latest and (date.year or (uploaded - day).days < 180) else None


def _recent(word: str, last: str | None, uploaded: dt.date) -> dt.date:
    if word in WEEKDAYS:
        return uploaded - dt.timedelta((uploaded.weekday() - WEEKDAYS.index(word)) % 7 or 7 * bool(last))
    return uploaded - dt.timedelta(word == "yesterday")
