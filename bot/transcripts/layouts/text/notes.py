"""Reads notes: what people typed or a tool wrote about a meeting, and not the words spoken."""

import re
from collections.abc import Sequence
from itertools import groupby

from bot.transcripts import detection, markup, names, talk, title_and_date
from bot.transcripts.layouts.text import sections
from bot.transcripts.layouts.text.habits import Habits
from bot.transcripts.layouts.text.templates import Head
from bot.transcripts.text import TRANSCRIPT, ends_sentence, names_a_tool
from bot.transcripts.turns import Kind, ParsedFile, Turn

_WRAPS_AT = 55  # A shorter row ended by choice.
_SMALL_PRINT = re.compile(rf"[*_][^*_ ].{{1,400}}[*_]|\w.{{0,100}}{TRANSCRIPT}.{{0,40}}://.{{0,200}}", re.I)


def prose(rows: Sequence[str]) -> ParsedFile:
    """Read every row of a file that has no turns. It is notes, unless it is a plain run of talk."""
    turns: list[Turn] = []
    above = ""
    for row in rows[: _small_print(rows)]:
        if text := "" if markup.is_rule(row) else markup.plain(row):
            wrapped = above and (len(above) > _WRAPS_AT or ends_sentence(above) or not text[0].isupper())
            if not wrapped or markup.is_heading(row) or markup.is_bullet(row):
                turns.append(Turn(None, kind=Kind.TYPED))
            turns[-1].rows.append(text)
        above = "" if markup.is_heading(row) else text
    return ParsedFile("prose", turns, rows[:12], certain=False, notes=not detection.is_monologue(rows))


def _small_print(rows: Sequence[str]) -> int:
    """Return the index at which a tool's closing remarks begin, below its notes."""
    end = len(rows)
    while end > 3 and (not rows[end - 1] or _SMALL_PRINT.fullmatch(rows[end - 1])):
        end -= 1
    return end


def are_typed(habits: Habits, span: range) -> bool:
    """Return whether someone typed these turns as minutes, so that what surrounds them counts too."""
    if not could_be_typed(habits):
        return False
    if habits.bulleted or any(_is_loose_entry(habits, at) for at in span):
        return True
    above, below = range(span.start), range(span.stop, len(habits.rows))
    # A tool keeps its summary and its tasks together, on one side of the speech.
    for side in (above, span, below):
        summed_up = habits.punctuated and any(_opens_prose(habits, at) for at in side)
        if any(sections.opens_outcomes(habits, at) for at in side) and not summed_up:
            return True
    if any(sections.opens_summary(habits, at) for at in (*above, *below)):
        return not (habits.punctuated and any(map(habits.answers, habits.heads.values())))
    # A tool writes its summary in whole sentences.
    entries = [habits.is_finished(at) for at in above if habits.is_bullet(at)]
    if entries.count(False) > max(entries.count(True), 4):
        return True
    return any(map(habits.is_bullet, below)) and not (
        habits.punctuated and any(map(habits.is_finished, below))
    )


def _opens_prose(habits: Habits, at: int) -> bool:
    """Return whether a summary begins here. In another language, that is one word above a sentence."""
    if sections.opens_summary(habits, at):
        return True
    title, below = markup.bare(habits.rows[at].text), at + 1
    sentence = below < len(habits.rows) and habits.is_finished(below) and not habits.is_bullet(below)
    is_title = title.isalpha() and not sections.opens_outcomes(habits, at) and not talk.is_talk(title)
    return is_title and sentence and below not in habits.heads and at < next(iter(habits.heads))


def could_be_typed(habits: Habits) -> bool:
    """Return whether the turns lack a tool's marks. A minute taker's only times are such as "10:05"."""
    if habits.markers or all(map(names.is_numbered, habits.speakers)):
        return False
    stamp = next((head.stamp for head in habits.heads.values() if head.stamp), None)
    if not (habits.timed and stamp):
        return True
    return not habits.words_below and (stamp.of_day or (stamp.short and stamp.start >= 6 * 60))


def _is_loose_entry(habits: Habits, at: int) -> bool:
    """Return whether a row among the turns is the minute taker's own: a list or a topic's closing remark."""
    if at in habits.heads or habits.words_below or habits.timed:
        return False
    if not habits.is_bullet(at):
        label = names.split_label(habits.rows[at].text)
        if label and sections.names_an_outcome(label[0]) and not habits.punctuated:
            return True
        closes = at + 1 < len(habits.rows) and markup.is_heading(habits.rows[at + 1].text)
        return closes and habits.rows[at].apart and not habits.spaced and habits.is_finished(at)
    if at - 1 in habits.heads:
        return not habits.rows[at - 1].text.endswith((":", "**"))
    return sections.is_heading(habits, at - 1) and not sections.opens_summary(habits, at - 1)


def attendees(habits: Habits, first: int) -> str:
    """Return the header's row or list that names most of the speakers, if it has one."""
    labels = [name for name, _ in habits.speakers.most_common(4)]
    texts = [row.text[:2000].casefold() for row in habits.rows[:first][:60]]
    rows = [text for text in texts[:20] if re.search("[,、&@]| and ", text)]
    blocks = [list(block) for listed, block in groupby(texts, markup.is_bullet) if listed]
    lists = rows + [" ".join(block) for block in blocks if max(map(len, block)) < 70]
    return next(
        (text for text in lists if sum(name in text for name in labels) > max(len(labels) / 2, 1)), ""
    )


def speaking(heads: Sequence[Head], attendees: str) -> list[Head]:
    """Return the heads of minutes that are people's. "docs" and "RESOLVED" are written unlike the names."""
    labels = [head.name or "" for head in heads]
    titled = {name.casefold() for name in labels if not (name.islower() or name.isupper())}
    mostly_titled = sum(name.casefold() in titled for name in labels) >= len(labels) / 2

    def is_person(head: Head, name: str) -> bool:
        first = name.casefold().partition(" ")[0]
        if re.search(rf"(?<![a-z]){re.escape(first)}", attendees):
            return True
        odd = mostly_titled and name.casefold() not in titled and not (name.isupper() and len(name) < 4)
        return talk.is_personal(head.words) if odd else not attendees or talk.is_reply(head.words)

    return [head for head, name in zip(heads, labels, strict=True) if is_person(head, name)]


def header_end(habits: Habits, first: int) -> int:
    """Return the index of the first row below the title and the fields, such as the date and who came."""

    def is_header(at: int) -> bool:
        row = habits.rows[at]
        text = markup.plain(row.text)
        if ends_sentence(text) or sections.opens_outcomes(habits, at):
            return False
        if label := names.split_label(text):
            return not sections.names_an_outcome(label[0])
        dated = bool(title_and_date.day([text]))
        return not habits.is_bullet(at) and (
            at == 0 or dated or markup.is_rule(row.text) or names_a_tool(text)
        )

    return next((at for at in range(first) if not is_header(at)), first)
