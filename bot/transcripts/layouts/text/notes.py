"""Reads notes: what people typed or a tool wrote about a meeting, and not the words spoken."""

import re
from collections.abc import Sequence

from bot.transcripts import detection, markup, names
from bot.transcripts.layouts.text.habits import Habits
from bot.transcripts.text import TRANSCRIPT, ends_sentence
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


def are_typed(habits: Habits, first: int, last: int) -> bool:
    """Return whether someone typed these turns as minutes, so that what surrounds them counts too."""
    rows = habits.rows
    if habits.bulleted or any(_is_loose_entry(habits, at) for at in range(first, last)):
        return True
    above, below = (
        [at for at in part if habits.is_heading(at)] for part in (range(first), range(last, len(rows)))
    )
    if any(habits.is_summary(at) and not habits.lists_outcomes(at) for at in above + below):
        return not habits.punctuated
    if any(map(habits.lists_outcomes, above + below)):
        return True
    # A tool writes its summary in whole sentences.
    entries = [row.text for row in rows[last:] if markup.is_bullet(row.text)]
    return bool(entries) and not (habits.punctuated and any(ends_sentence(row.text) for row in rows[last:]))


def _is_loose_entry(habits: Habits, at: int) -> bool:
    """Return whether a row begins a list that no speaker introduced."""
    if at in habits.heads or not markup.is_bullet(habits.rows[at].text) or habits.words_below or habits.timed:
        return False
    above = habits.rows[at - 1].text
    return (at - 1 in habits.heads and not above.endswith((":", "**"))) or (
        habits.is_heading(at - 1) and not habits.is_summary(at - 1)
    )


def attendees(habits: Habits, first: int) -> str:
    """Return the header's row that names most of the speakers, if it has one."""
    labels = list(habits.speakers)[:50]
    rows = (row.text.casefold() for row in habits.rows[:first][:20] if re.search("[,、&@]| and ", row.text))
    return next((row for row in rows if sum(name in row for name in labels) > max(len(labels) / 2, 1)), "")


def header_end(habits: Habits, first: int) -> int:
    """Return the index of the first row below the title and the fields, such as the date and who came."""
    end = 0
    for at, row in enumerate(habits.rows[:first]):
        text = markup.plain(row.text)
        label = names.split_label(text)
        if (
            at
            and habits.is_heading(at)
            and not label
            and not markup.is_rule(row.text)
            and not any(map(str.isdigit, text))
        ):
            break
        if ends_sentence(text) or (markup.is_bullet(row.text) and not label):
            break
        end = at + 1
    return end
