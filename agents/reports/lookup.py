"""Finds the record that people mean by an id, a ticket's key, an ADR's number or a pull request's."""

import re
from collections.abc import Iterator, Sequence

from agents.interfaces.activity import TeamPull
from agents.interfaces.memory import Memory
from agents.records.ticket import Ticket
from agents.reports.ticket_history import current_record
from agents.reports.work import AnyEntry

_ON_GITHUB = re.compile(r"(?:(?:pr|pull|pull request|issue)(?: ?#| )|(?P<home>[\w./-]+)?#)(?P<n>\d{1,9})")
_NUMBERED = re.compile(r"(?P<prefix>[a-z]\w*?)[ _#-]*(?P<n>\d{1,9})")


def named(memory: Memory, words: str, repositories: Sequence[str]) -> list[AnyEntry]:
    """Return the record that the words name.

    `repositories` are as GitHub names them. Several records come back only if `#12` is in several.
    """
    words = _plain(words)
    if (issue := _ON_GITHUB.fullmatch(words)) and repositories:
        found = [entry for key in _hosted_keys(issue, repositories) if (entry := _at(memory, key))]
        if found or not issue["home"]:
            return found
    return next(([entry] for entry in _readings(memory, words) if entry), [])


def keys_meant(words: str, repositories: Sequence[str]) -> list[str]:
    """Return the keys of the issues and pull requests that the words may mean."""
    words = _plain(words)
    if (issue := _ON_GITHUB.fullmatch(words)) and (keys := _hosted_keys(issue, repositories)):
        return keys
    numbered = _NUMBERED.fullmatch(words)
    return [f"{numbered['prefix'].upper()}-{int(numbered['n'])}"] if numbered else []


def named_by(memory: Memory, pull: TeamPull) -> list[AnyEntry]:
    """Return the approved or filed records that a pull request is for: the current ones, if there are any."""
    found = (one for name in pull.names for one in (*memory.placed_as(name), memory.entry(name.upper())))
    standing = {one.id: one for one in found if one and (one.approval or one.placed)}
    served = [one for one in standing.values() if any(named.key == pull.key for named in one.pulls)]
    return [one for one in served if one.current] or served


def _plain(words: str) -> str:
    return " ".join(re.sub("[\u2010-\u2015]", "-", words).lower().split())


def _hosted_keys(issue: re.Match[str], repositories: Sequence[str]) -> list[str]:
    homes = [one for one in repositories if f"/{one.lower()}".endswith(f"/{issue['home']}")]
    return [f"{home}#{int(issue['n'])}" for home in (homes if issue["home"] else repositories)]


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
    # A decision's comment is placed there too, and says less of the issue than a ticket does.
    there = sorted(memory.placed_as(key), key=lambda one: isinstance(one.record, Ticket))
    return current_record(there) if there else None
