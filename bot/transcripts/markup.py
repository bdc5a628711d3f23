"""The Markdown that exports and editors put around speech."""

import re
from collections.abc import Iterable

_HEADING = re.compile(r" {0,3}#{1,6} +")
_RULE = re.compile(r" *(?:[-_*=~ ]{2,}|```\w*)")
_BULLET = re.compile(r" *(?:[-+*•]|\d{1,2}[.)]) +")
_PICTURE = re.compile(r"!\[[^\[\]]{0,200}\](?:\([^()]*\)|\[\w{1,20}\]) *")
_ANCHOR = re.compile(r" \{#[^{}]{1,80}\}$")
_ESCAPE = re.compile(r"\\([-\[\]().!#*_+<>&=~`])")
_SUMMARY = re.compile(
    r"(?:(?:ai|meeting|suggested|key|quick) )?"
    r"(?:summary|summary keywords|overview|details|recap|outline|action items|next steps|takeaways):?",
    re.I,
)


def is_heading(row: str) -> bool:
    return bool(_HEADING.match(row))


def is_rule(row: str) -> bool:
    return bool(_RULE.fullmatch(row))


def is_bullet(row: str) -> bool:
    return bool(_BULLET.match(row))


def has_code_block(rows: Iterable[str]) -> bool:
    """A manual may quote a transcript, but no export holds a code block."""
    return any(row.startswith("```") for row in rows)


def is_summary_heading(row: str) -> bool:
    return len(row) < 60 and bool(_SUMMARY.fullmatch(bare(row)))


def without_bullet(row: str) -> str:
    return row[match.end() :] if (match := _BULLET.match(row)) else row


def unescaped(row: str) -> str:
    return _ESCAPE.sub(r"\1", row)


def bare(row: str) -> str:
    """A heading or a name without its marks."""
    for mark in (_HEADING, _PICTURE):
        if match := mark.match(row):
            row = row[match.end() :]
    return unescaped(_ANCHOR.sub("", row).replace("**", "")).strip(" \t_*")
