"""Finds the record that people mean by an id, a ticket's key, an ADR's number or a pull request's."""

import re
from collections.abc import Iterator, Sequence

from agents.interfaces.memory import Memory
from agents.reports.ticket_history import current_record
from agents.reports.work import AnyEntry

_ON_GITHUB = re.compile(r"(?:(?:pr|pull|pull request|issue)(?: ?#| )|(?P<home>[\w./-]+)?#)(?P<n>\d{1,9})")
_NUMBERED = re.compile(r"(?P<prefix>[a-z]\w*?)[ _#-]*(?P<n>\d{1,9})")


def named(memory: Memory, words: str, repositories: Sequence[str]) -> list[AnyEntry]:
    """Return the record that the words name.

    `repositories` are as GitHub names them. Several records come back only if `#12` is in several.
    """
    words = " ".join(re.sub("[\u2010-\u2015]", "-", words).lower().split())
    if (issue := _ON_GITHUB.fullmatch(words)) and repositories:
        homes = [one for one in repositories if f"/{one.lower()}".endswith(f"/{issue['home']}")]
        keys = (f"{home}#{int(issue['n'])}" for home in (homes if issue["home"] else repositories))
        if (found := [entry for key in keys if (entry := _at(memory, key))]) or not issue["home"]:
            return found
    return next(([entry] for entry in _readings(memory, words) if entry), [])


def _readings(memory: Memory, words: str) -> Iterator[AnyEntry | None]:
    """Yield each record that the words may mean.

    They are tried as typed first, as a tracker's project may have the key that our own ids begin with.
    """
    yield memory.entry(words.upper())
    yield _at(memory, words)
    if numbered := _NUMBERED.fullmatch(words):
        prefix, number = numbered["prefix"].upper(), int(numbered["n"])
        yield memory.entry(f"{prefix}-{number:03}")
        yield _at(memory, f"{prefix}-{number}")
        yield _at(memory, f"{prefix}-{number:04}")


def _at(memory: Memory, key: str) -> AnyEntry | None:
    there = memory.placed_as(key)
    return current_record(there) if there else None
