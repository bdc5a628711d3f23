"""Reads experiments' results from CSV or JSON, as people's tools save them."""

import re
from collections.abc import Sequence

from agents.text.credentials import masked
from bot.features.experiments.readers import documents, tables
from bot.features.experiments.readers.cells import Table, Unreadable
from bot.features.experiments.readers.files import MAX_BYTES, text_of
from bot.features.experiments.readers.reading import Reading, gathered
from bot.features.experiments.readers.vocabulary import Vocabulary

__all__ = ["MAX_BYTES", "Reading", "Unreadable", "read", "read_text", "text_of"]


def read(data: bytes, metrics: Sequence[str] = ()) -> Reading:
    """`metrics` are those that people wait for. They show which way round a table is."""
    return read_text(text_of(data), metrics)


def read_text(text: str, metrics: Sequence[str] = (), run: str | None = None) -> Reading:
    """`run` is the sender's name for the run, which gives way only to a run column."""
    known, run = Vocabulary(metrics), run and masked(run)
    bare = re.sub(r"(?m)^ *(#|//) .*", "", text)
    if bare.lstrip().startswith(("{", "[")):
        return gathered([Table(documents.rows_of(bare, known))], known, run)
    found, delimiter = tables.tables_of(text, known)
    return gathered(found, known, run, continental=delimiter == ";")
