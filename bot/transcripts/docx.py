"""Extracts the text of a .docx, with headings and list items marked as in Markdown."""

import io
import re
import zipfile
from collections.abc import Iterator

from bot.transcripts.errors import NotATranscript, Unreadable

MAX_UNPACKED = 50 * 1024 * 1024

_DAMAGED = "This .docx is damaged. Download it again, or save it from Word as plain text."
_MARKS = {"Heading": "# ", "Title": "# ", "ListBullet": "- ", "ListNumber": "- "}
_PARTS = ("p", "pStyle", "numPr", "t", "br", "cr", "tab", "noBreakHyphen")


def text_of(data: bytes) -> str:
    try:
        return "".join(_pieces(_document(data)))
    except Unreadable:
        raise
    except Exception as error:  # zipfile, zlib and lxml raise a dozen unrelated types at a damaged file.
        raise (Unreadable(_DAMAGED) if b"word/" in data else NotATranscript.but("an archive")) from error


def _document(data: bytes) -> bytes:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        parts = archive.infolist()
        main = next((part for part in parts if re.fullmatch(r"word/document\d*\.xml", part.filename)), None)
        if main is None:
            spreadsheet = any(part.filename.startswith("xl/") for part in parts)
            raise NotATranscript.but("a spreadsheet" if spreadsheet else "an archive or a slide deck")
        if sum(part.file_size for part in parts) > MAX_UNPACKED:
            raise Unreadable("This .docx unpacks to over 50 MB. Save it from Word as plain text.")
        # The stated size may be a lie. Only a sized read of these two methods never unpacks more than it.
        if main.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise Unreadable(_DAMAGED)
        with archive.open(main) as xml:
            return xml.read(main.file_size)


def _pieces(xml: bytes) -> Iterator[str]:
    """Yield the text by walking the XML, as python-docx's paragraphs omit tables and tracked insertions."""
    from docx.oxml.parser import parse_xml  # Slow to import, and most uploads are text.

    for element in parse_xml(xml).iter(*(f"{{*}}{name}" for name in _PARTS)):
        match _name(element.tag):
            case "t":
                yield element.text or ""
            case "p" | "br" | "cr":
                yield "\n"
            case "tab" if _name(element.getparent().tag) == "r":
                yield "\t"
            case "noBreakHyphen":
                yield "-"
            case "numPr":
                yield "- "
            case "pStyle":
                # By its name, as lxml lists an element's attributes in quadratic time.
                style = element.get(f"{element.tag.removesuffix('pStyle')}val", "")
                yield next((mark for kind, mark in _MARKS.items() if style.startswith(kind)), "")


def _name(tag: str) -> str:
    """Return a tag without its namespace. Every tag repeats that, so a huge one would multiply the work."""
    if len(tag) > 200:
        raise Unreadable(_DAMAGED)
    return tag.rpartition("}")[2]
