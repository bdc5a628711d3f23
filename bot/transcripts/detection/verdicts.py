"""Decides whether turns are a meeting, may be one, or are something else."""

from collections.abc import Sequence

from bot.transcripts import markup, names, talk
from bot.transcripts.detection import signs
from bot.transcripts.detection.other_files import other_kind
from bot.transcripts.detection.unnamed import are_notes, is_monologue, is_timed_talk, is_versioned
from bot.transcripts.text import count_words
from bot.transcripts.turns import ParsedFile, Turn

_FEW_TURNS = 10


def is_speech(turns: Sequence[Turn]) -> bool:
    """Return whether turns sound spoken. This weak test suits a layout that logs have only by chance."""
    return not signs.mostly_things(turns) and sum(map(signs.sounds_spoken, turns)) >= len(turns) / 10


def is_speech_after_all(parsed: ParsedFile) -> bool:
    """Return whether a file whose rows look like a log's or a table's has people talking in them."""
    turns = [turn for turn in parsed.turns if turn.rows]
    rows = [row for turn in turns for row in turn.rows]
    if not turns or signs.mostly_things(turns) or other_kind([*parsed.header, *rows]):
        return False
    replies = signs.share(talk.is_reply, turns)
    timed = sum(turn.start is not None for turn in turns) > len(turns) / 2
    spoken = sum(map(signs.sounds_spoken, turns)) >= len(turns) / 2
    sentences = sum(map(signs.is_sentence, turns)) >= len(turns) * 0.7
    named = all(" " in turn.speaker for turn in turns if turn.speaker)
    people = signs.comes_back(turns) > 0 and any(not (turn.speaker or "a").islower() for turn in turns)
    return spoken and (
        (timed and (replies > 0.1 or (named and people))) or (people and replies > 0.3 - 0.2 * sentences)
    )


def is_meeting(parsed: ParsedFile, rows: Sequence[str]) -> bool:
    """Return whether people take turns and talk like people. The fewer the turns, the plainer it must be."""
    said = [turn for turn in parsed.turns if any(turn.rows)]
    turns = [turn for turn in said if turn.speaker]
    if not said or signs.mostly_things(said):
        return False
    if parsed.certain and not markup.has_code_block(rows) and (not parsed.notes or are_notes(rows)):
        return parsed.notes or is_speech(said)
    if not turns:
        return (
            not markup.has_code_block(rows)
            and signs.is_recorded(said)
            and (len(said) > 2 or bool(said[0].end))
        )
    if (
        signs.is_faq(turns)
        or signs.is_form(turns)
        or signs.is_timetable(turns)
        or signs.share(signs.is_technical, turns) > 0.4
    ):
        return False
    if parsed.notes and len(turns) < len(said) * 0.4 and not are_notes(rows):
        return False
    speakers = {turn.speaker or "" for turn in turns}
    filled = sum(map(bool, rows))
    spoken = sum(len(turn.rows) for turn in turns) / filled
    talks, replies = signs.share(talk.is_talk, turns), signs.share(talk.is_reply, turns)
    comes_back = signs.comes_back(turns)
    if markup.has_code_block(rows) and not (comes_back and replies and talks >= 0.5 and spoken > 0.5):
        return False
    if signs.is_recorded(turns) and (replies or len(speakers) < len(turns)):
        return True
    # In any language, people who talk for long ask or answer each other.
    if spoken < 0.2 or (len(turns) > _FEW_TURNS and replies < 0.06) or len(turns) < 2:
        return False
    if all(map(names.is_numbered, speakers)):
        return True
    if comes_back >= max(len(speakers), 3) and replies >= 0.15 and filled <= 25 * len(turns):
        return True
    if filled > 3 * len(turns) + 6 or (not replies and any(map(markup.is_bullet, rows)) and talks < 0.5):
        return False
    capitals = sum(not name[0].islower() for name in speakers) >= len(speakers) / 2
    sentences = sum(map(signs.is_sentence, turns)) >= len(turns) * 0.7
    if comes_back >= len(speakers) / 4:
        return talks >= 0.3 or (capitals and (sentences or replies > 0))
    agreed = any(talk.agrees(turn.text) for turn in turns[1:])
    alone = filled <= len(turns) + 1
    return talks >= 0.5 and (agreed or (capitals and (replies > 0 or (sentences and alone))))


def may_be_meeting(parsed: ParsedFile | None, rows: Sequence[str]) -> bool:
    """Return whether a file that is not plainly a meeting is worth a question to its uploader."""
    if (
        are_notes(rows)
        or is_timed_talk(rows)
        or (not parsed and is_monologue(rows) and sum(map(count_words, rows[:200])) > 15)
    ):
        return True
    turns = [turn for turn in parsed.turns if turn.speaker and any(turn.rows)] if parsed else []
    if len(turns) < 2 or signs.mostly_things(turns) or signs.is_form(turns) or markup.has_code_block(rows):
        return False
    if signs.is_faq(turns):
        # An interview has the same shape, but names, and no blank row after each pair.
        return (
            not markup.is_heading(rows[0])
            and len(turns[0].speaker or "") > 1
            and rows.count("") not in (len(turns) // 2 - 1, len(turns) // 2)
        )
    filled = sum(map(bool, rows))
    people = sum(not (turn.speaker or "").islower() for turn in turns) > len(turns) / 2
    plain = filled <= 2 * len(turns) + 8 and not is_versioned(rows)
    takes_turns = people and plain and signs.comes_back(turns) >= len(turns) / 4
    return takes_turns or (filled <= 10 * len(turns) and signs.share(talk.is_reply, turns) >= 0.4)
