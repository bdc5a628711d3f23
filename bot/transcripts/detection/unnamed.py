"""Recognises a meeting in a file that has no turns: its notes, or a recorder's run of talk."""

import re
from collections.abc import Sequence

from bot.transcripts import markup, names, stamps, talk, title_and_date
from bot.transcripts.detection.other_files import is_email
from bot.transcripts.text import TRANSCRIPT, ends_sentence

_MEETING = re.compile(
    rf"{TRANSCRIPT}|\b(?:meeting|minutes|huddle|sync|stand-?up|call|check-in|1:1|retro|kick-?off)\b", re.I
)
_PART_OF_MINUTES = re.compile(
    r"(attendees|participants|present|invited|agenda|action items|actions)(?::|$)", re.I
)
_PART_OF_NOTES = re.compile(
    r"(?:\w{1,12} )?(summary|recap|discussion|decisions|next steps|notes)(?::|$)", re.I
)
_VERSION = re.compile(r"(?<![\d.])\d{1,3}\.\d{1,3}(?:\.\d{1,3})?(?![\d.])")
_YEAR = re.compile(r"\b(?:19|20)\d\d\b")
_TASK = re.compile(r"\s{0,8}[-*] \[[ x]\] \\?[\[@]")


def is_monologue(rows: Sequence[str]) -> bool:
    """Return whether a file with no names is a run of talk, as a recorder writes it."""
    sample = [row for row in rows[:200] if row]
    if any(markup.is_heading(row) or markup.is_bullet(row) for row in sample) or is_email(rows):
        return False
    sentences = re.split(r"(?<=[.?!。？！])\s", " ".join(sample)[:20_000])
    return sum(map(talk.is_reply, sentences)) >= len(sentences) * 0.3


def is_timed_talk(rows: Sequence[str]) -> bool:
    """Return whether many rows have times and many have replies, whatever their layout."""
    sample = [row[:300] for row in rows[:200] if row]
    timed = sum("\1" in stamps.masked(row) for row in sample)
    spoken = sum(talk.is_personal(row) or talk.asks(row) for row in sample)
    return timed > len(sample) / 5 and spoken > max(len(sample) / 6, 2)


def are_notes(rows: Sequence[str]) -> bool:
    """Return whether a document has several signs of a meeting's notes, such as a date and tasks."""
    texts = [markup.plain(row[:200]) for row in rows[:400] if row]
    minutes, notes = (
        len({part[1].lower() for text in texts if (part := pattern.match(text))})
        for pattern in (_PART_OF_MINUTES, _PART_OF_NOTES)
    )
    titled = any(_MEETING.search(text) and len(text) < 100 and not ends_sentence(text) for text in texts[:2])
    # A change log is dated too, but has versions and more dates.
    history = is_versioned(texts) or sum(bool(_YEAR.search(text)) for text in texts) > 2
    dated = not history and bool(title_and_date.day(texts[:5]))
    strong = minutes + titled + dated + any(map(_TASK.match, rows[:400]))
    has_entries = (
        any(map(markup.is_bullet, rows[:40]))
        or sum(map(bool, map(names.split_label, texts[:20]))) > len(texts[:20]) / 2
    )
    weak = notes + any(map(_lists_people, texts[:8])) + has_entries
    return strong > markup.has_code_block(rows) and strong + weak >= 2


def is_versioned(rows: Sequence[str]) -> bool:
    return any(map(_VERSION.search, rows[:5]))


def _lists_people(text: str) -> bool:
    label = names.split_label(text)
    listed = re.split(r"[,、] ?", label[1]) if label else []
    return len(listed) > 1 and all(
        name[:1].isalpha() and not name[0].islower() and names.looks_like_name(name) for name in listed
    )
