"""Reads a repository's documents: ADRs in force, architecture documents, and any that hold requirements."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

from agents.base import Context, Failure, Unavailable
from agents.code.adr_status import is_retired
from agents.code.documents import indexed_meeting, is_adr, kind_of, unmatched
from agents.interfaces.documents import Documents
from agents.interfaces.memory import Memory
from agents.records.adr import Adr
from agents.text.credentials import masked_lines

_IN_FRONT_MATTER = r"\A\ufeff?---\s*\n(?:(?!---).*\n)*?"
_ID = re.compile(rf"{_IN_FRONT_MATTER}id: *['\"]?([\w-]+)")
_CHECKSUM = re.compile(rf"{_IN_FRONT_MATTER}checksum:")


@dataclass(frozen=True)
class Document:
    name: str
    """Its path, after its repository's name if the project has several."""
    lines: tuple[str, ...] | None
    """Its lines, or None for a link or a file that is not UTF-8 text."""
    repository: str = ""
    path: str = ""
    record: str | None = None
    """The id of the ADR, if the file is one that the bot wrote."""
    link: Callable[[int], str | None] = lambda line: None
    """Returns the address of one of its lines."""


def documents_in_force(ctx: Context) -> tuple[list[Document], list[str]]:
    """Return every repository's documents, and the patterns for requirement documents that name no file."""
    documents, missing = [], []
    for name in ctx.project.repositories:
        patterns = ctx.use(Documents).requirement_patterns(name)
        found = documents_of(name, ctx, requirements=patterns)
        documents += [replace(one, name=name_of(name, one.path, ctx.project.repositories)) for one in found]
        missing += unmatched(patterns, [one.path for one in found])
    return documents, missing


def documents_of(
    name: str, ctx: Context, commit: str | None = None, requirements: Sequence[str] = ()
) -> list[Document]:
    """Return one repository's documents, as they are at that commit or else on its default branch."""
    try:
        repository = ctx.project.repository(name)
        commit = commit or repository.latest().commit
        paths = [path for path in repository.files(commit) if kind_of(path, requirements)]
        texts = repository.read_all(commit, paths)
    except Unavailable:
        raise
    except Failure as failure:
        raise Failure(f"The documents of {name} could not be read. {failure}") from None
    # Our own file may lag behind its record, or hold the words of a channel that this one may not see.
    current = {entry.id for entry in ctx.use(Memory).approved(Adr) if entry.current and not entry.stale}
    superseded = ctx.use(Documents).superseded()
    documents = []
    for path, text in texts.items():
        record = record_in(text or "")
        retired = is_adr(path) and is_retired("\n".join(_split(text or "")))
        if (not record or record in current) and not retired and (name, path) not in superseded:
            lines = None if text is None else lines_in(text)
            documents.append(
                Document(path, lines, name, path, record, partial(repository.link, commit, path))
            )
    return documents


def name_of(repository: str, path: str, repositories: Sequence[str]) -> str:
    return f"{repository}: {path}" if len(repositories) > 1 else path


def lines_in(text: str) -> tuple[str, ...]:
    """Return a file's lines, with their credentials masked."""
    return tuple(masked_lines(_split(text))[0])


def record_in(text: str) -> str | None:
    """Return the id of the record or the meeting that a file is of, if the bot wrote it."""
    found = _ID.match(text)
    # A team may number its own requirements as we do ours.
    ours = found and (found[1].startswith(f"{Adr.prefix}-") or _CHECKSUM.match(text))
    return found[1] if found and ours else indexed_meeting(text)


def _split(text: str) -> list[str]:
    return re.split(r"\r\n?|\n", text.removeprefix("\ufeff"))
