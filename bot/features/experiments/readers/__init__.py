"""Reads experiments' results from CSV or JSON, as people's tools save them.

`files` decodes the bytes, and `csv_tables` or `json_rows` parses the text. Each table is given a column for
each metric (`shapes`), its columns are classified (`column_roles`), and its rows are grouped into
experiments (`grouping`, `rows`). `reading` joins the tables, and sets apart the summary rows that
`suspects` finds.
"""

import re
from collections.abc import Sequence

from agents.text.credentials import masked
from bot.features.experiments.readers import csv_tables, json_rows
from bot.features.experiments.readers.cells import Table, Unreadable
from bot.features.experiments.readers.files import MAX_BYTES, text_of
from bot.features.experiments.readers.reading import Reading, read_tables
from bot.features.experiments.readers.vocabulary import Vocabulary

__all__ = ["MAX_BYTES", "Reading", "Unreadable", "read", "read_text", "text_of"]


def read(data: bytes, metrics: Sequence[str] = ()) -> Reading:
    """Read a file's bytes. `metrics` are those that people wait for, and show which way round a table is."""
    return read_text(text_of(data), metrics)


def read_text(text: str, metrics: Sequence[str] = (), run: str | None = None) -> Reading:
    """Read a file's text. `run` is the sender's name for the run, which only a run column overrules."""
    known, run = Vocabulary(metrics), run and masked(run)
    bare = re.sub(r"(?m)^ *(#|//) .*", "", text)
    if bare.lstrip().startswith(("{", "[")):
        return read_tables([Table(json_rows.rows_of(bare, known))], known, run)
    found, delimiter = csv_tables.tables_of(text, known)
    return read_tables(found, known, run, decimal_comma=delimiter == ";")
