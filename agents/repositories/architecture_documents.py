"""Reads the ADRs that are in force, and the architecture documents, on each repository's default branch."""

import re
from dataclasses import dataclass

from agents.base import Context, Failure, Unavailable
from agents.code.documents import is_adr, is_architecture_document
from agents.interfaces.memory import Memory
from agents.records.adr import Adr

_OUR_ID = re.compile(rf"\A---\s*\n(?:(?!---).*\n)*?id: *['\"]?({Adr.prefix}-[\w-]+)")
_STATUS = re.compile(
    # A field, in front matter, a list or a table; or a section, up to the next heading or field.
    r"^[-+|:#= ]*status *[:|] *(?P<field>\S.*)"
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


@dataclass(frozen=True)
class Document:
    name: str
    """Its path, after its repository's name if the project has several."""
    lines: tuple[str, ...] | None
    """Its lines, or None for a link or a file that is not UTF-8 text."""


def documents_in_force(ctx: Context) -> list[Document]:
    return [
        Document(f"{name}: {one.name}", one.lines) if len(ctx.project.repositories) > 1 else one
        for name in ctx.project.repositories
        for one in documents_of(name, ctx)
    ]


def documents_of(name: str, ctx: Context, commit: str | None = None) -> list[Document]:
    """Return one repository's documents, as they are at that commit or else on its default branch."""
    current_ids = {entry.id for entry in ctx.use(Memory).approved(Adr) if entry.current and not entry.stale}
    try:
        repository = ctx.project.repository(name)
        commit = commit or repository.latest().commit
        paths = [path for path in repository.files(commit) if is_adr(path) or is_architecture_document(path)]
        texts = repository.read_all(commit, paths)
    except Unavailable:
        raise
    except Failure as failure:
        raise Failure(f"The documents of {name} could not be read. {failure}") from None
    documents = []
    for path, text in texts.items():
        lines = None if text is None else tuple(re.split(r"\r\n?|\n", text.removeprefix("\ufeff")))
        if lines is None or not is_adr(path) or _in_force("\n".join(lines), current_ids):
            documents.append(Document(path, lines))
    return documents


def is_retired(adr: str) -> bool:
    """Return whether its status says that it no longer holds.

    One that is only partly superseded still does.
    """
    prose = re.sub(r"(?s)```.*?```|<!--.*?-->", "", adr)
    plain = re.sub(r"~~[^~\n]+~~|[*_`]", "", prose) + "\n"
    found = _STATUS.search(plain) or _BANNER.match(plain)
    return bool(found and _RETIRED.search(_NOT_QUITE.sub("", found["field"] or found["section"])))


def _in_force(adr: str, current_ids: set[str]) -> bool:
    """Return whether an ADR still holds.

    Our own file may lag behind its record, or hold the words of a channel that this one may not see.
    """
    ours = _OUR_ID.match(adr)
    return (not ours or ours[1] in current_ids) and not is_retired(adr)
