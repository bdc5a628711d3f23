"""A program that reads a PDF on standard input, and prints each page's rows and their places as JSON.

PDFium is native code that can't share threads or be interrupted, so each file gets a process of its own.
"""

import contextlib
import json
import re
import resource
import sys
from collections.abc import Iterator

import pypdfium2
from pypdfium2 import raw

MEMORY = 1024**3

# PDFium puts \x02 for a hyphen at the end of a row, and no break after it.
_ROW = re.compile(r"[^\s\x02](?:[^\r\n\x02]*[^\s\x02])?\x02?")


def _rows(page: pypdfium2.PdfPage) -> Iterator[tuple[str, float, float, float, float]]:
    """Yield each row's text, then its left, right, bottom and top as shares of the page."""
    text, (width, height) = page.get_textpage(), page.get_size()
    letters = "".join(
        chr(raw.FPDFText_GetUnicode(text.raw, at) or 0xFFFD) for at in range(text.count_chars())
    )
    for row in _ROW.finditer(letters):
        first, last = (text.get_charbox(at, loose=True) for at in (row.start(), row.end() - 1))
        left, right = min(first[0], last[0]), max(first[2], last[2])
        yield row[0].replace("\x02", "-"), left / width, right / width, first[1] / height, first[3] / height


def main(most_pages: int, seconds: int) -> object:
    """Return the pages, or the word for why there are none."""
    for limit, most in (
        (resource.RLIMIT_CPU, seconds),
        (resource.RLIMIT_AS, MEMORY),
        (resource.RLIMIT_CORE, 0),
    ):
        with contextlib.suppress(ValueError, OSError):  # macOS limits no memory.
            resource.setrlimit(limit, (most, most))
    try:
        document = pypdfium2.PdfDocument(sys.stdin.buffer.read())
        return "long" if len(document) > most_pages else [list(_rows(page)) for page in document]
    except pypdfium2.PdfiumError as error:
        return "locked" if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY) else "damaged"


if __name__ == "__main__":
    print(json.dumps(main(*map(int, sys.argv[1:]))))
