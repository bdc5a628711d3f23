"""Reads and changes an ADR's status, in Nygard's and MADR's formats, front matter, and their like."""

import posixpath
import re
from urllib.parse import quote

_STATUS = re.compile(
    # A field, in front matter, a list or a table; or a section, up to the next heading or field.
    r"^[-+|:#= \"']*status[ \"']*[:|] *(?P<field>\S.*)"
    r"|^[#=\d. ]*status[ :#]*\n(?:[-=~^]{3,} *\n)?(?P<section>(?:(?![#=]|.+\n[-=~^]{3,} *\n).*\n){1,12})",
    re.IGNORECASE | re.MULTILINE,
)
_RETIRED = re.compile(
    r"(?:^|[.,;(→>]|\d{4}-\d\d-\d\d)[^\w\n]*"
    r"(?:super[sc]eded|deprecated|rejected|obsoleted?|withdrawn|replaced)"
    r"(?: (?:by|on|in|as|since)\b| *(?:[^\w ]|\d|adr|$))",
    re.IGNORECASE | re.MULTILINE,
)
_BANNER = re.compile(r"\A(?:.*\n){0,6}?[^\w\n]*(?P<field>Super[sc]eded by.*)")
_NOT_QUITE = re.compile(
    r"^.*(?:\b(?:in part|partly|partially)\b.*|\bby[^\w\n]*(?:none|n/a)?[^\w\n]*)$",
    re.IGNORECASE | re.MULTILINE,
)
"""A line that retires only a part, or is a template's "Superseded by:" with nothing filled in."""
_UNSEEN = re.compile(r"(?s:```.*?```|<!--.*?(?:-->|\Z))|~~[^~\n]+~~")
_EMPHASIS = "*_`"
_FRONT_MATTER = re.compile(r"(?s)\ufeff?---[ \t]*(?P<opened>\r?\n).*?\n---[ \t]*\r?\n")
_TABLE_RULE = re.compile(r".*\n[ |:]*-{3,}[-|: ]*\|")


def is_retired(adr: str) -> bool:
    """Return whether its status says that it no longer holds.

    One that is only partly superseded still does.
    """
    plain = re.sub(f"[{_EMPHASIS}]", "", _UNSEEN.sub("", adr)) + "\n"
    found = _STATUS.search(plain) or _BANNER.match(plain)
    return bool(found and _RETIRED.search(_NOT_QUITE.sub("", found["field"] or found["section"])))


def status_of(adr: str) -> str | None:
    """Return its status as it is written, or None if it states none."""
    span = _status_span(adr)
    return adr[span] if span else None


def with_status(adr: str, status: str | None) -> str:
    """Return the same file, down to its line ends, with another status.

    A file with no status gets a line for it, which None takes out again.
    """
    span, front, end = _status_span(adr), _FRONT_MATTER.match(adr), "\r\n" if "\r\n" in adr else "\n"
    if span and status is not None:
        return adr[: span.start] + status + adr[span.stop :]
    if span:
        added = f"status: {adr[span]}{end}" if front else f"{end * 2}Status: {adr[span]}"
        return adr.replace(added, "", 1)
    if status is None:
        return adr
    if front:
        return f"{adr[: front.end('opened')]}status: {status}{end}{adr[front.end('opened') :]}"
    title = re.match(r"(?s)\s*.*?(?=\r?\n[ \t]*\r?\n|\s*\Z)", adr)
    assert title
    return f"{title[0]}{end * 2}Status: {status}{adr[title.end() :]}"


def superseded_status(adr: str, path: str, by: str, by_path: str | None = None) -> str:
    """Return the status that marks an ADR as superseded, with a link to the new one where that can be."""
    front, span = _FRONT_MATTER.match(adr), _status_span(adr)
    if front and (not span or span.start < front.end()):
        return f"superseded by {by}"
    if by_path and path.lower().endswith((".md", ".markdown", ".mdx")):
        return f"Superseded by [{by}]({relative_link(path, by_path)})"
    return f"Superseded by {by}"


def relative_link(source: str, target: str) -> str:
    """Return the address by which one of a repository's files links to another."""
    return quote(posixpath.relpath(f"/{target}", f"/{source}/.."))


def _status_span(adr: str) -> slice | None:
    """Return where the first line of the status is, without its label, bullet or table cell."""
    # Blanked and not removed, so that every position stays the file's own.
    shown = _UNSEEN.sub(lambda unseen: re.sub(".", " ", unseen[0]), adr)
    plain = re.sub(f"[{_EMPHASIS}\r\ufeff]", " ", shown) + "\n"
    if not (found := _STATUS.search(plain)):
        return None
    part = "field" if found["field"] else "section"
    value = re.compile(r"[^-+|\s](?:[^|\n]*[^|\s])?").search(plain, *found.span(part))
    # In a table's heading, the next cell is another column's name.
    if not value or ("|" in found[0] and _TABLE_RULE.match(plain, value.end())):
        return None
    start = len(adr[: value.start()].rstrip(_EMPHASIS))
    # Emphasis that opens with the value goes with it. Any that opens before the label must still close.
    end = len(adr) - len(adr[value.end() :].lstrip(_EMPHASIS)) if start < value.start() else value.end()
    return slice(start, end)
