"""Finds the columns that hold the words and the speakers. Their values tell, and an English name helps."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from bot.transcripts.structured.tables import MOST_PEOPLE, Column, Table
from bot.transcripts.structured.timing import is_written_time

_WORDS = re.compile(r"(?:^|\.)(?:text|sentence|transcript|utterance|content|message)$")
_SPEAKER = re.compile(r"\b(?:speaker|spk)")
_PERSON = re.compile(
    r"\b(?:speaker|spk|participant|part(?:y|ies)|attendee|user|author|sender|pe(?:rson|ople)|who\b|from$)"
)
_ABOUT_WORDS = re.compile(
    r"\b(?:type|kind|topic|sentiment|emotion|lang|status|title|summary|translat|confidence|count)"
)
_NAME = re.compile(r"name$")
_CODE = re.compile(r"(?=[!-~]*+$).*[\d_/@]")
_LONG_ID = re.compile(r"(?=[!-?A-~]*+$)(?:\D*+\d){6}")
_STOP = re.compile(r"[.,?!。，？！]")


@dataclass(frozen=True)
class Speakers:
    names: Column
    stated: bool
    """Whether the file itself calls them speakers."""


def words_column(table: Table) -> str | None:
    """Return the column that says the most, counting no value twice."""

    def worth(name: str) -> float:
        said = {cell for cell in table[name][:500] if _is_wording(cell.strip())}
        # Of two spellings of the same words, take the one that is punctuated.
        punctuated = sum(bool(_STOP.search(cell)) or cell != cell.lower() for cell in said) / (len(said) or 1)
        hint = 4 if _WORDS.search(name) else 0.1 if _PERSON.search(name) or _ABOUT_WORDS.search(name) else 1
        return sum(map(len, said)) * (1 + punctuated) * hint

    worths = {name: worth(name) for name in table if name != "key" and not name.startswith("^")}
    return max(filter(worths.get, worths), key=worths.__getitem__, default=None)


def _is_wording(cell: str) -> bool:
    return any(map(str.isalpha, cell)) and not (_CODE.match(cell) or is_written_time(cell))


def speakers(table: Table, words: str, tables: Mapping[str, Table]) -> Speakers | None:
    """Return who says each row. An id is looked up in the file's other tables."""
    found = {
        name: cells
        for name in table
        if name not in (words, "key") and (cells := _as_speakers(name, table, words, tables))
    }
    return _likeliest(found)


def stated_speakers(table: Table, tables: Mapping[str, Table]) -> Speakers | None:
    """Return the speakers of a table that has no words."""
    stated = filter(_SPEAKER.search, table)
    return _likeliest({name: _looked_up(name, table[name], tables) for name in stated if any(table[name])})


def _as_speakers(name: str, table: Table, words: str, tables: Mapping[str, Table]) -> Column | None:
    personal = bool(_PERSON.search(name)) or name.lstrip("^") == "name"
    if _ABOUT_WORDS.search(name) or not any(table[name]):
        return None
    cells = _looked_up(name, table[name], tables)
    labels = set(cells) - {""}
    # A call is often recorded with each side on a channel of its own.
    if personal or ("channel" in name and len(labels) > 1 and all(map(str.isdecimal, labels))):
        short = sum(_is_name(one) or one.isalnum() or bool(_CODE.match(one)) for one in labels)
        return cells if short > len(labels) / 2 else None
    # In a file whose fields are in English, a lower-case or upper-case value is more likely a category.
    english = _WORDS.search(words)
    named = sum(_is_name(one) and not (english and (one.islower() or one.isupper())) for one in labels)
    respelled = sum(
        cell.lower() in said.lower() for cell, said in zip(cells, table[words], strict=True) if cell
    )
    returning = 1 < len(labels) < max(len(cells), 4) and respelled < len(cells) / 2
    return cells if returning and named > len(labels) * 0.7 else None


def _likeliest(found: Mapping[str, Column]) -> Speakers | None:
    def rank(name: str) -> tuple[float, ...]:
        cells = [cell for cell in found[name] if cell]
        named = sum(map(_is_name, set(cells))) > len(set(cells)) / 2
        hints = (bool(hint.search(name)) for hint in (_PERSON, _NAME, _SPEAKER))
        return len(cells) > len(found[name]) / 3, named, *hints, len(cells), -len(set(cells))

    if not (name := max(found, key=rank, default=None)):
        return None
    return Speakers(_readable(found[name]), stated=bool(_SPEAKER.search(name)))


def _readable(labels: Column) -> Column:
    """Return "Speaker 2" for a bare 2, and for the second of the ids that nobody could tell apart."""
    ids = filter(_LONG_ID.match, dict.fromkeys(labels))
    numbers = {label: str(number) for number, label in enumerate(ids, 1)}
    short = (numbers.get(label, label) for label in labels)
    return [f"Speaker {label}" if label.isdecimal() and len(label) < 3 else label for label in short]


def _is_name(label: str) -> bool:
    return len(label) <= 80 and len(label.split()) <= 7 and _is_wording(label) and label[-1] not in "?!。"


def _looked_up(column: str, cells: Column, tables: Mapping[str, Table]) -> Column:
    """Return the cells, with names for ids if a table of people has them."""
    cells = [cell.strip() for cell in cells]
    labels, stem = set(cells) - {""}, column.lstrip("^").rpartition(".")[2][:5]
    for path, table in tables.items():
        title = path.rpartition(".")[2]
        of_people = _PERSON.search(title) and _PERSON.search(column)
        if (of_people or (len(stem) == 5 and title.startswith(stem))) and (
            known := _names_by_id(table, labels)
        ):
            return [known.get(cell) or cell for cell in cells]
    return cells


def _names_by_id(table: Table, labels: set[str]) -> dict[str, str] | None:
    own = {
        name: cells for name, cells in table.items() if not name.startswith("^") and len(cells) <= MOST_PEOPLE
    }
    keys = [
        name
        for name, ids in own.items()
        if len(set(ids)) == len(ids) and len(labels & set(ids)) > len(labels) / 2
    ]
    # Labels that are names already need no other.
    if not keys or any(_NAME.search(key) or key == "value" for key in keys):
        return None
    key = max(keys, key=lambda name: len(labels & set(own[name])))
    names = [
        name
        for name, cells in own.items()
        if name != key and any(map(_is_name, cells)) and not _ABOUT_WORDS.search(name)
    ]
    best = max(names, key=lambda name: (bool(_NAME.search(name)), len(set(own[name]))), default=None)
    return dict(zip(own[key], map(str.strip, own[best]), strict=True)) if best else None
