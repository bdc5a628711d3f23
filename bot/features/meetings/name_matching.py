"""Suggests which member a speaker's label means. A person confirms, so a near miss is worth offering."""

import re
from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass

from agents.text.terms import folded
from bot.store.names import is_placeholder

_ADDITION = re.compile(r"[()\[\]|/•·,]|\s[-—@]+\s?|'s\b|(?<=s)'(?=\s)")


@dataclass(frozen=True)
class _Name:
    words: tuple[str, ...]
    """Those of the name itself."""
    additions: tuple[tuple[str, ...], ...]
    """Those of each part that follows it: a team, a company, pronouns or a device."""

    @classmethod
    def of(cls, label: str) -> "_Name":
        parts = [
            tuple(re.findall(r"[^\W_]+", part.replace("'", ""))) for part in _ADDITION.split(folded(label))
        ]
        first, *rest = [part for part in parts if part] or [()]
        return cls(first, tuple(rest))

    @property
    def whole(self) -> list[str]:
        """All its words, sorted, so that "Ruiz, Ana" is "Ana Ruiz"."""
        return sorted(word for part in (self.words, *self.additions) for word in part)


def suggestions(labels: Collection[str], members: Mapping[str, Collection[str]]) -> dict[str, str]:
    """Return a member for each label that fits only one. `members` has each one's names, by their id."""
    known = {user: [_Name.of(name) for name in names] for user, names in members.items()}
    spoken = {label: _Name.of(label) for label in labels if not is_placeholder(label)}
    # "Sam (Platform)" and "Sam (Sales)" are two people, and a first name does not say which is the member.
    namesakes = Counter(name.words for name in spoken.values() if name.additions and not name.words[1:])
    found = {}
    for label, name in spoken.items():
        looser = () if namesakes[name.words] > 1 else (_is_same_in_full, _is_short_for, _is_added)
        for fits in (_is_same, *looser):
            users = [user for user, names in known.items() if name.words and fits(name, names)]
            if len(users) == 1:
                found[label] = users[0]
            if users:
                break
    return found


def _is_same(label: _Name, names: Collection[_Name]) -> bool:
    return len(label.whole) > 1 and any(label.whole == name.whole for name in names)


def _is_same_in_full(label: _Name, names: Collection[_Name]) -> bool:
    """Return whether it is the member's full name, in any order, with something added."""
    readings = (label.words, *(label.words + second for second in label.additions[:1]))
    return any(len(words) > 1 and sorted(words) == sorted(name.words) for words in readings for name in names)


def _is_short_for(label: _Name, names: Collection[_Name]) -> bool:
    """Return whether the label is short for one of the member's names, or the other way round."""
    own = [name.words for name in names if name.words]
    # A display name of "Sam" does not make Sam Jones fit "Sam Lee".
    telling = (
        [words for words in own if words != label.words[:1]] if max(map(len, own), default=0) > 1 else own
    )
    return any(_shortens(label.words, words) for words in own) or any(
        _shortens(words, label.words) for words in telling
    )


def _is_added(label: _Name, names: Collection[_Name]) -> bool:
    """Return whether the name comes second, as in "Acme | Kim Lee" or "Guest (kimlee)"."""
    first_names = {name.words[:1] for name in names if len(name.words) > 1}
    return any(name.words in label.additions and name.words not in first_names for name in names)


def _shortens(short: tuple[str, ...], full: tuple[str, ...]) -> bool:
    """Return whether it is a first name, a handle, or the name with parts left out or cut to an initial."""
    if len(short) == 1:
        return short[0] == full[0] or short[0] in _handles(full)
    rest = iter(full[1:])
    return short[0] == full[0] and all(any(word in (one, one[0]) for one in rest) for word in short[1:])


def _handles(words: tuple[str, ...]) -> set[str]:
    first, last = words[0], words[-1]
    return {"".join(words), first + last, first[0] + last, first + last[0]} if len(words) > 1 else set()
