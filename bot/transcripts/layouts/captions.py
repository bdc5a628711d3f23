"""Reads WebVTT and SRT from Zoom, Teams, Webex, Meet and Whisper. Each names speakers its own way."""

import html
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise, takewhile

from bot.transcripts import markup, names
from bot.transcripts.layouts import cues, text
from bot.transcripts.text import ends_sentence, names_a_tool, visible
from bot.transcripts.turns import ParsedFile, Turn

_VOICE = re.compile(r"<v(?:\.[\w.-]{1,80})?(?:\s([^<>]{0,200}))?>")
# Only the tags that captions use, so that `<!channel>` and `a < b` stay as they were said.
_TAG = re.compile(
    r"</?(?:[vcibu]|ruby|rt|lang|font)(?:\.[\w.-]{1,80})?>"
    r"|<(?:lang|font) [^<>]{1,80}>|<\d[\d:.]{6,12}>|\{\\an\d\}"
)
_ENTITY = re.compile(r"&#?\w{1,10};")
_COMMENT = re.compile(r"NOTE(?:\s|$)|(?:STYLE|REGION)\n")
_FIELD = re.compile(r"(?:NOTE )?(?:meeting )?(?:date|title|topic):", re.I)
_SOUND = re.compile(r"\b(?:laugh|chuckl|cough|sigh|music|applause|silence|noise|inaudible|crosstalk)", re.I)
_BRACKETED = re.compile(r"\((.{1,80})\)")


def read(rows: Sequence[str]) -> ParsedFile | None:
    signed = rows[0].lstrip().startswith("WEBVTT")
    if not signed and not any("->" in row for row in rows[:12]):
        return None
    header, blocks = cues.split(rows)
    above = [row for row in header if row]
    if not signed and not (
        blocks and len(above) <= min(len(blocks), 5) and _is_title([*above, blocks[0].id])
    ):
        return None
    if not signed and _are_timed_turns(blocks):
        return None
    for cue in blocks:
        cue.rows = _spoken(cue.rows, last=cue is blocks[-1])
    _unroll(blocks)
    turns = [turn for cue in blocks for turn in _voices(cue)]
    if not any(turn.speaker for turn in turns):
        turns = _named_in_text(turns)
    if not any(turn.speaker for turn in turns):
        turns = _named_by_layout(turns)
    vtt = signed or "WEBVTT" in above or not any(cue.id for cue in blocks)
    return ParsedFile("webvtt" if vtt else "srt", turns, _stated(above))


def _are_timed_turns(blocks: list[cues.Cue]) -> bool:
    """Return whether the cues have no ids, and a name on a row above their words. That layout is inferred."""
    named = (len(cue.rows) > 1 and cue.rows[1] and names.looks_like_name(cue.rows[0]) for cue in blocks)
    return not any(cue.id for cue in blocks[1:]) and sum(map(bool, named)) > len(blocks) / 2


def _stated(header: list[str]) -> list[str]:
    """Return the title beside WEBVTT, and fields such as a date, without styles and comments."""
    title = [row.removeprefix("WEBVTT").strip(" \t-") for row in header[:1] if row.startswith("WEBVTT")]
    fields = [row.removeprefix("NOTE ") for row in header if _FIELD.match(row)]
    return title + fields


def _is_title(rows: list[str]) -> bool:
    """Return whether the rows above the cues could be a title, and are not code or a manual quoting cues."""
    return not markup.opens_quotation(rows) and not any("=" in row or "`" in row for row in rows)


def _spoken(rows: list[str], last: bool) -> list[str]:
    """Return a cue's text, and whatever strays below it that is plainly speech."""
    blocks = [block for block in "\n".join(rows).strip().split("\n\n") if not _COMMENT.match(block)]
    strays = list(takewhile(_is_speech, blocks[1:]) if last else filter(_is_speech, blocks[1:]))
    return "\n".join(blocks[:1] + strays).splitlines()


def _is_speech(block: str) -> bool:
    return "</v>" in block or bool(_VOICE.match(block)) or (ends_sentence(block) and not names_a_tool(block))


def _unroll(blocks: list[cues.Cue]) -> None:
    """Remove the repeats of rolling captions, in which a cue's last row is also the next one's first."""
    if all(len(cue.rows) < 2 for cue in blocks):
        return
    shown = [(cue, [_untagged(row).strip() for row in cue.rows]) for cue in blocks if cue.rows]
    repeats = [cue for (_, before), (cue, now) in pairwise(shown) if before[-1] == now[0] != ""]
    rolled = [cue for cue in repeats if len(cue.rows) > 1]
    if rolled and len(repeats) >= len(shown) / 2 and not any(_VOICE.match(cue.rows[0]) for cue in rolled):
        for cue in repeats:
            del cue.rows[0]


def _voices(cue: cues.Cue) -> Iterator[Turn]:
    teams, webex = cues.TEAMS_ID.fullmatch(cue.id), cues.WEBEX_ID.fullmatch(cue.id)
    untagged, *tagged = _VOICE.split("\n".join(cue.rows))
    for voice, words in [
        (webex[1] if webex else None, untagged),
        *zip(tagged[::2], tagged[1::2], strict=True),
    ]:
        if said := _untagged(words).strip():
            speaker = _untagged(voice) if voice else None
            yield Turn(speaker, said.splitlines(), cue.start, cue.end, utterance=teams[1] if teams else None)


def _untagged(words: str) -> str:
    return visible(_ENTITY.sub(lambda entity: html.unescape(entity[0]), _TAG.sub("", words)))


def _named_in_text(turns: list[Turn]) -> list[Turn]:
    """Take speakers from `Name:` labels, if the file has them throughout or one returns.

    A stray "Look: ..." is speech.
    """
    split = {row: _label(row) for turn in turns for row in turn.rows}
    labels = [label[0] for turn in turns if (label := split[turn.rows[0]])]
    throughout = len(labels) >= len(turns) / 2
    later = [label[0] for turn in turns for row in turn.rows[1:] if (label := split[row])]
    speakers = names.speakers_among(labels, by_machine=throughout)
    if not throughout and len(labels) - len(set(labels)) < max(len(turns) / 10, 1):
        return turns
    if later:
        speakers |= names.speakers_among(label for label in later if len(label.split()) > 1)
    named = []
    for turn in turns:
        named.append(_begin(turn, turn.speaker))
        for row in turn.rows:
            label = split[row]
            if label and label[0] in speakers:
                named.append(_begin(turn, label[0]))
                row = label[1]
            named[-1].rows.append(row)
    return named


def _named_by_layout(turns: list[Turn]) -> list[Turn]:
    """Take speakers from any other style that most cues open with, such as a name on a row of its own."""
    named = text.openings([turn.rows for turn in turns])
    if sum(name is not None for name, _ in named) < len(turns) * 0.6:
        return turns
    return [replace(turn, speaker=name, rows=rows) for turn, (name, rows) in zip(turns, named, strict=True)]


def _begin(cue: Turn, speaker: str | None) -> Turn:
    """Return an empty turn within a cue."""
    return Turn(speaker, [], cue.start, cue.end, utterance=cue.utterance)


def _label(row: str) -> tuple[str, str] | None:
    if alone := _BRACKETED.fullmatch(row):
        is_sound = _SOUND.search(alone[1]) or (alone[1].islower() and " " in alone[1])
        return None if is_sound else (alone[1], "")
    return names.split_label(row.removeprefix(">> ").removeprefix("- "))
