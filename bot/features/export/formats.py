"""The files that an export can be, by their endings."""

from collections.abc import Callable
from typing import NamedTuple, TextIO

from bot.features.export.chains import chains_of
from bot.features.export.page import write_page
from bot.features.export.tables import approved_records, write_csv, write_json
from bot.service import Service


class Format(NamedTuple):
    write: Callable[[Service, TextIO], None]
    caption: str


FORMATS = {
    "html": Format(
        lambda service, out: write_page(chains_of(service), out),
        "Each chain from quote to merge, with its gaps. Download it, and open it in a browser.",
    ),
    "csv": Format(
        lambda service, out: write_csv(approved_records(service), out),
        "The approved records, for a spreadsheet.",
    ),
    "json": Format(
        lambda service, out: write_json(approved_records(service), out),
        "The approved records, for a program.",
    ),
}
