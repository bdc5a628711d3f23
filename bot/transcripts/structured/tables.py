"""Finds the tables in JSON and CSV: each list of objects, or the rows below a header."""

import csv
import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import islice

from bot.transcripts.errors import NotATranscript, Unreadable
from bot.transcripts.structured.timing import is_written_time
from bot.transcripts.text import ends_sentence

Column = list[str]
Table = dict[str, Column]
"""Columns by name. A name is lower-case words, with a dot between nested fields, and a ^ before a field of a
row that this one is nested in."""

MOST_TABLES = 40
MOST_COLUMNS = 40
MOST_LEVELS = 10
MOST_PEOPLE = 1000

_JSON = re.compile(r"\s*(?:\{\s*[\"}]|\[\s*[{\[\"\]])")
_BETWEEN = re.compile(r"[\s,]*")
_TIMED = re.compile(r"\"(?:start|offsets|speaker)\w{0,12}\":")
_QUOTED = re.compile(r'"(?:[^"]|"")*+"')
_NAME_PART = re.compile(r"[A-Z]+(?![a-z])|[^\W_][^\W_A-Z]*")
# Guesses at the same words, of which the first is the best.
_GUESSES = ("alternatives", "n best")


@lru_cache(maxsize=1024)
def plain_name(key: str) -> str:
    """Return "start time" for startTime, start_time and Start Time."""
    return " ".join(_NAME_PART.findall(key[:80])).lower()


def json_document(rows: Sequence[str]) -> object | None:
    """Return what the file holds if it is JSON. Several values, as in JSON Lines, make a list."""
    if not _JSON.match("".join(rows[:4])):
        return None
    text, values, at = "\n".join(rows).strip(), [], 0
    decoder = json.JSONDecoder(strict=False, parse_float=str, parse_int=str, parse_constant=lambda _: None)
    try:
        while at < len(text):
            value, at = decoder.raw_decode(text, at)
            values.append(value)
            at = gap.end() if (gap := _BETWEEN.match(text, at)) else at
    except (ValueError, RecursionError) as error:
        if _TIMED.search(text):
            raise Unreadable("This JSON transcript is cut short or damaged. Export it again.") from error
        raise NotATranscript.but("JSON data") from error
    return values[0] if len(values) == 1 else values


def json_tables(document: object) -> dict[str, Table]:
    """Return a table for each path that holds a list. A row also has the fields of the rows around it."""
    found: defaultdict[str, list[dict[str, str]]] = defaultdict(list)

    def walk(value: object, path: str, around: Mapping[str, str], level: int) -> None:
        if level > MOST_LEVELS or not isinstance(value, dict | list):
            return
        # Within a row, an object is only more of that row's fields.
        if (isinstance(value, list) or not around) and (rows := _rows_of(value)):
            for row in rows[:1] if path.endswith(_GUESSES) else rows:
                if path in found or len(found) < MOST_TABLES:
                    fields = dict(islice(_fields(row), MOST_COLUMNS))
                    found[path].append({**around, **fields})
                    short = {f"^{name}": cell for name, cell in fields.items() if len(cell) < 100}
                    within = {**around, **short}
                    for key, inner in row.items():
                        walk(inner, f"{path}.{plain_name(key)}", within, level + 1)
        elif isinstance(value, dict):
            for key, inner in value.items():
                walk(inner, f"{path}.{plain_name(key)}", around, level + 1)

    walk(document, "", {}, 0)
    return {path: _columns(rows) for path, rows in found.items()}


def _rows_of(value: dict[str, object] | list[object]) -> list[dict[str, object]]:
    """Return the rows of a list, or of an object whose values are all alike. `key` is each one's place."""
    if isinstance(value, dict):
        shapes = {tuple(inner) if isinstance(inner, dict) else type(inner) for inner in value.values()}
        if len(shapes) > 1 or len(value) < 2 or list in shapes:
            return []
    elif len(value) > MOST_PEOPLE and not (value[0] and isinstance(value[0], dict | list)):
        return []
    items = value.items() if isinstance(value, dict) else enumerate(value)
    return [{**_as_object(item), "key": str(key)} for key, item in items]


def _as_object(item: object) -> dict[str, object]:
    if isinstance(item, list):
        return {str(at): cell for at, cell in enumerate(item[:MOST_COLUMNS])}
    return item if isinstance(item, dict) else {"value": item}


def _fields(row: Mapping[str, object], prefix: str = "") -> Iterator[tuple[str, str]]:
    for key, value in row.items():
        name = prefix + plain_name(key)
        if isinstance(value, list) and value:
            if isinstance(value[0], dict) and (len(value) == 1 or name.endswith(_GUESSES)):
                value = value[0]
            elif all(isinstance(part, str) for part in value):
                value = "\n".join(value)
        if isinstance(value, str):
            yield name, value
        elif isinstance(value, dict) and prefix.count(".") < 2:
            yield from _fields(value, f"{name}.")


def _columns(rows: Sequence[Mapping[str, str]]) -> Table:
    names = Counter(name for row in rows for name in row).most_common(MOST_COLUMNS)
    return {name: [row.get(name, "") for row in rows] for name, _ in names}


def csv_table(rows: Sequence[str]) -> tuple[Table, Sequence[str]] | None:
    """Return the table and the rows above it, if the file is one. Without a header, it must have times."""
    for at, row in enumerate(rows[:6]):
        for delimiter in "\t,;":
            if delimiter in row and (table := _table(rows[at:], delimiter)):
                return table, [above.strip(f'{delimiter}"') for above in rows[:at]]
    return None


def _table(rows: Sequence[str], delimiter: str) -> Table | None:
    try:
        first, *below = _cells([row[:2000] for row in rows[:30]], delimiter) or [[]]
    except csv.Error:
        return None
    filled = [cell.strip() for cell in first if cell.strip()]
    if not 1 < len(filled) <= len(first) <= MOST_COLUMNS or not below:
        return None
    # An empty cell at the end of a tabbed row was stripped with the row's spaces.
    fitting = [
        len(cells) == len(first) or (delimiter == "\t" and 2 < len(cells) < len(first)) for cells in below
    ]
    # A short turn looks like headings, but its speaker comes back.
    headed = all(map(_is_heading, filled)) and not any(
        filled[0] in cells[:1] and cells != first for cells in below
    )
    if len(filled) < len(first) and all(_is_heading(cell.strip()) for cell in below[0]):
        return None  # It only groups the headings below it.
    # A chat's rows have tabs too, but a colon after the name.
    timed = len(filled) > 2 and any(map(is_written_time, filled)) and not any(c.endswith(":") for c in filled)
    if sum(fitting) < len(below) * (0.5 if headed else 0.9) or not (headed or timed):
        return None
    if sum(len(cells) == 1 for cells in below) > max(len(below) / 3, 2):
        return None  # Text, below a title with a comma in it.
    try:
        table = _cells(rows, delimiter)
    except csv.Error as error:
        raise Unreadable("This table has a quotation mark that never closes. Export it again.") from error
    names = [(headed and plain_name(cell)) or str(at) for at, cell in enumerate(first)]
    last = len(names) - 1
    # Whatever is left over belongs to the last column, whose delimiters nobody quoted.
    body = (
        [*cells[:last], delimiter.join(cells[last:])] for cells in table if not (headed and cells == first)
    )
    return _columns([dict(zip(names, cells, strict=False)) for cells in body])


def _is_heading(cell: str) -> bool:
    return 0 < len(cell) < 40 and not (":" in cell or cell[0].isdigit() or ends_sentence(cell))


def _cells(rows: Sequence[str], delimiter: str) -> list[list[str]]:
    unquoted = delimiter == "\t" and not _is_quoted(rows)
    lines = (f"{row}\n" for row in rows)
    split = (
        (row.split("\t") for row in rows)
        if unquoted
        else csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    )
    return [cells for cells in split if any(map(str.strip, cells))]


def _is_quoted(rows: Sequence[str]) -> bool:
    """Return whether tabbed cells are quoted as a spreadsheet does it. In Whisper's, the marks are text."""
    marked = [cell for row in rows if '"' in row for cell in row.split("\t") if '"' in cell]
    return rows[0].startswith('"') or (len(marked) > 1 and all(map(_QUOTED.fullmatch, marked)))
