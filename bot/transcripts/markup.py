"""Recognises and removes the Markdown that exports and editors put around speech."""

import re
from collections.abc import Iterable, Iterator

_HEADING = re.compile(r" {0,3}#{1,6} +")
_RULE = re.compile(r"[-_*=~ ]{2,}| *```\w*")
_BULLET = re.compile(r"\s*(?:[-+*•◦▪●○·]|\d{1,2}[.)])\s+|・")
_PICTURE = re.compile(r"!\[[^\[\]]{0,200}\](?:\([^()]*\)|\[\w{1,20}\]) *")
_CHECKBOX = re.compile(r"^(?:\[[ xX]\]|[☐☑✓]) ")
_TIME_LINK = re.compile(r" \(\[[\d:]{4,8}\]\([^()]{0,200}\)\)")
_ANCHOR = re.compile(r" \{#[^{}]{1,80}\}$")
_ESCAPE = re.compile(r"\\([-\[\]().!#*_+<>&=~`])")


def is_heading(row: str) -> bool:
    return bool(_HEADING.match(row))


def is_rule(row: str) -> bool:
    return bool(_RULE.fullmatch(row))


def is_bullet(row: str) -> bool:
    return bool(_BULLET.match(row))


def has_code_block(rows: Iterable[str]) -> bool:
    """Return whether any row is a code fence. A manual may quote a transcript, but no export has one."""
    return any(row.startswith("```") for row in rows)


def outside_code(rows: Iterable[str]) -> Iterator[str]:
    """Yield the rows, with those of a code block blanked."""
    inside = False
    for row in rows:
        inside ^= row.startswith("```") and row.count("```") == 1
        yield "" if inside else row


def opens_quotation(rows: Iterable[str]) -> bool:
    """Return whether what follows these rows is a sample inside a manual or a program."""
    return any(mark in row for row in rows for mark in ("```", '"""', "'''"))


def without_bullet(row: str) -> str:
    return row[match.end() :] if (match := _BULLET.match(row)) else row


def unescaped(row: str) -> str:
    return _ESCAPE.sub(r"\1", row)


def bare(row: str) -> str:
    """Return a heading or a name without its Markdown."""
    for mark in (_HEADING, _PICTURE):
        if match := mark.match(row):
            row = row[match.end() :]
    return unescaped(_ANCHOR.sub("", row).replace("**", "")).strip(" \t_*")


def plain(row: str) -> str:
    """Return a row of notes without its Markdown, bullet or checkbox."""
    return bare(_TIME_LINK.sub("", _CHECKBOX.sub("", without_bullet(row))))
