"""Reads tables from CSV, whatever its delimiter."""

import csv
import io
import re
from collections import Counter

from agents.text import clipped
from agents.text.credentials import masked
from bot.features.experiments.readers.cells import Row, Table, Unreadable
from bot.features.experiments.readers.sheets import Line, Part, parts_of, with_units, without_gaps
from bot.features.experiments.readers.vocabulary import Vocabulary

DELIMITERS = "\t;|,"
SAMPLE = 20_000
DUPLICATE = " (again)"


def tables_of(text: str, known: Vocabulary) -> tuple[list[Table], str]:
    """Return the text's tables, and its delimiter."""
    if re.search(r"(?m)^ +precision +recall +f1-score +support *$", text):
        return [Table(_printed_report(text))], " "
    stated = re.match(r'(?i)\s*"?sep=(.)"?.*', text)
    text = re.sub(r"(?m)^#(?: [^,;\t\n]*|#.*)$", "", text[stated.end() :] if stated else text)
    delimiter = (
        stated[1]
        if stated
        else max(DELIMITERS, key=lambda candidate: _consistent_lines(text[:SAMPLE], candidate))
    )
    lines = _lines(text, delimiter, strict=True)
    if not lines:
        raise Unreadable("It has no rows.")
    return [_table(with_units(part)) for part in parts_of(lines, known)], delimiter


def _lines(text: str, delimiter: str, strict: bool = False) -> list[Line]:
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    try:
        lines = [Line(reader.line_num, [cell.strip() for cell in cells]) for cells in reader]
    except csv.Error as error:
        raise Unreadable(f"Line {reader.line_num} is not CSV: {error}.") from None
    if strict and lines and text.count('"') % 2 and "\n" in "".join(lines[-1].cells):
        raise Unreadable(f"A quote after line {lines[-2].number if lines[1:] else 0} is never closed.")
    return without_gaps(lines)


def _consistent_lines(text: str, delimiter: str) -> int:
    """Return how many lines the delimiter cuts into the same number of cells."""
    widths = Counter(len(line.cells) for line in _lines(text, delimiter) if len(line.cells) > 1)
    return max(widths.values(), default=0)


def _table(part: Part) -> Table:
    header, body = part.header.cells, part.body
    if part.header.is_pair:
        header, body = ["metric", "value"], [part.header, *body]
    columns = [
        name + DUPLICATE * header[:place].count(name) if name else name for place, name in enumerate(header)
    ]
    rows, gaps = list[Row](), []
    for line in body:
        if line.after_gap and rows:
            gaps.append(len(rows))
        if line.cells != header:
            rows.append(_row(columns, line.number, line.cells))
    pairs = (line.filled if line.filled[1:] else line.filled[0].split(": ") for line in part.above)
    about: Row = {pair[0]: pair[1] for pair in pairs if len(pair) == 2}
    return Table(rows, part.title, about, tuple(gaps), part.unsure)


def _row(columns: list[str], number: int, cells: list[str]) -> Row:
    if any(cells[len(columns) :]):
        raise Unreadable(
            f"Line {number} has {len(cells)} cells and the header has {len(columns)}: "
            f"“{clipped(masked(' | '.join(cells)), 80)}”. Put quotes round any value that has a comma."
        )
    row: Row = {}
    for column, cell in zip(columns, cells, strict=False):
        row[column] = row.get(column) or cell
    return row


def _printed_report(text: str) -> list[Row]:
    """Read what scikit-learn's classification_report prints."""
    rows: list[Row] = []
    for name, figures in re.findall(r"(?m)^ *(\S.*?)((?: {2,}[\d.]+){2,4}) *$", text):
        *scores, support = figures.split()
        columns = ("precision", "recall", "f1-score")
        rows.append({"": name, **dict(zip(columns, scores * 3, strict=False)), "support": support})
    return rows
