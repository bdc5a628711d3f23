"""Formats tickets, notes and conventions for a prompt, in fences that their text cannot close."""

from collections.abc import Iterable

from agents.base import Remark
from agents.code.diffs import Base
from agents.interfaces.repository import Repository
from agents.records.task import Task
from agents.text.credentials import masked
from agents.text.markdown import fenced

CONVENTIONS = ("AGENTS.md", "CLAUDE.md")
COMMENTS_SHOWN = 30


def quoted(text: str, limit: int) -> str:
    """Mask, shorten and fence a text. It is masked first, as half a key would not be recognised."""
    return fenced(abridged(masked(text), limit))


def abridged(text: str, limit: int) -> str:
    """Shorten a text to its start and its end."""
    if len(text) <= limit:
        return text
    half = limit // 2
    return f"{text[:half]}\n[{len(text) - 2 * half} characters are left out here]\n{text[-half:]}"


def ticket(task: Task) -> dict[str, object]:
    """Return what `ticket.md` needs."""
    titled = " ".join(task.description.split()).startswith(task.title.removesuffix("…"))
    return {
        "ticket": quoted(task.description if titled else f"{task.title}\n\n{task.description}", 30_000),
        "comments": [quoted(comment, 3000) for comment in task.comments[-COMMENTS_SHOWN:]],
        "older_comments": len(task.comments[:-COMMENTS_SHOWN]),
        "background": [quoted(record, 4000) for record in task.background],
    }


def notes(remarks: Iterable[Remark]) -> list[str]:
    """Return what `notes.md` needs."""
    texts = (
        f"Asked: {abridged(masked(r.question), 6000)}\nAnswer: {r.text}" if r.question else r.text
        for r in remarks
    )
    return [fenced(masked(text)) for text in texts]


def house_rules(repository: Repository, base: Base) -> dict[str, object]:
    """Return what `house_rules.md` needs. It is read from the base commit, where no model has written."""
    texts = repository.read_all(base.commit, CONVENTIONS)
    # One is often a copy of the other.
    names = {text: name for name, text in reversed(texts.items()) if text and text.strip()}
    checks = "\n".join(f"{command.kind}: {command.line}" for command in repository.checks(base))
    return {
        "conventions": sorted((name, quoted(text, 20_000)) for text, name in names.items()),
        "checks": checks and fenced(checks),
    }
