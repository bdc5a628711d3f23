"""Picks the lines of a project's code that a model is shown, and remembers them so that it can cite them."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from math import log
from typing import NamedTuple

from agents.code.documents import is_own_prose
from agents.interfaces.repository import Repository
from agents.repositories.masked_file import MaskedFile
from agents.repositories.outline import BORROWED, is_own_code, outline
from agents.text import cut, lines_of
from agents.text.markdown import fenced, flat

CANDIDATES = 30
"""The most files that one search opens."""
LARGEST_FILE = 500_000
WIDTH = 200
PASSAGE, MARGIN = 6, 3
"""The lines that are scored together, and those that are shown on each side of them."""
NOT_OWN_CODE = 0.5
"""What a test, a setting or a template is worth beside the code itself."""
SEEN_WORD, SEEN_FILE = 0.75, 0.8
"""What a word and a file are worth after each passage of theirs, so that others get their turn."""


@dataclass(frozen=True, eq=False)
class Snapshot:
    """A repository at one commit."""

    name: str
    repository: Repository
    commit: str
    prefix: str
    """What its paths begin with for the model and for people: its name, if the project has several."""


class File(NamedTuple):
    snapshot: Snapshot
    path: str


class _Passage(NamedTuple):
    label: str
    first: int
    words: frozenset[str]


class CodeExcerpts:
    """Files go by their labels: their paths, after their repository's prefix."""

    def __init__(self, snapshots: Sequence[Snapshot]) -> None:
        self._snapshots = snapshots
        # Prose says what people intend, as the published requirement itself does, and not what is built.
        self.files = {
            snapshot.prefix + path: File(snapshot, path)
            for snapshot in snapshots
            for path in snapshot.repository.files(snapshot.commit)
            if not (is_own_prose(path) or BORROWED.search(path))
        }
        self.outline = fenced(outline(list(self.files)))
        self._texts: dict[str, str] = {}
        self._masked: dict[str, list[str]] = {}
        self._shown: dict[str, dict[int, str]] = {}

    def __str__(self) -> str:
        return "\n\n".join(
            f"{flat(label)} ({len(self._masked[label])} lines)\n{fenced(_numbered(rows))}"
            for label, rows in self._shown.items()
        )

    def shown(self, label: str) -> Mapping[int, str]:
        """Return the lines of a file that have been picked, by their numbers."""
        return self._shown.get(label, {})

    def search(self, sought: Mapping[str, float], room: int) -> dict[str, int]:
        """Add the passages that best match these weighted words. Return how many files have each."""
        counts = {
            label: found
            for one in self._snapshots
            for path, found in one.repository.occurrences(one.commit, sought).items()
            if (label := one.prefix + path) in self.files
        }
        holders = {word: sum(word in found for found in counts.values()) for word in sought}
        weights = {word: sought[word] * log(1 + len(self.files) / n) for word, n in holders.items() if n}

        def promise(label: str) -> float:
            inside = sum(weights.get(word, 0) * n / (n + 1) for word, n in counts[label].items())
            return _worth(label) * (inside + _in_name(label, weights))

        best = sorted(counts, key=promise, reverse=True)[:CANDIDATES]
        self._load(best)
        passages = [one for label in best for one in _passages(label, self._texts[label], weights)]
        self._show_best(passages, weights, room)
        return holders

    def read(self, label: str, first: int, last: int, room: int) -> None:
        """Add some lines of a file, as far as there are such and they fit."""
        if label in self.files:
            self._load([label])
            self._show(label, first, last, room)

    def _show_best(self, passages: list[_Passage], weights: dict[str, float], room: int) -> None:
        worth = {label: _worth(label) for label in {one.label for one in passages}}
        named = {label: _in_name(label, weights) / 2 for label in worth}

        def score(passage: _Passage) -> float:
            inside = sum(weights[word] for word in sorted(passage.words))
            return worth[passage.label] * (inside + named[passage.label])

        while passages and room > PASSAGE * WIDTH // 2:
            best = max(passages, key=score)
            room -= self._show(best.label, best.first - MARGIN, best.first + PASSAGE + MARGIN - 1, room)
            passages = [p for p in passages if p.label != best.label or abs(p.first - best.first) >= PASSAGE]
            worth[best.label] *= SEEN_FILE
            for word in best.words:
                weights[word] *= SEEN_WORD

    def _show(self, label: str, first: int, last: int, room: int) -> int:
        """Pick lines for as long as they fit, and return the room that they take."""
        if label not in self._masked:
            # The whole file is masked, as these may be only some lines of a key.
            self._masked[label] = lines_of(MaskedFile(self._texts[label]).shown)
        lines, used = self._masked[label], 0 if label in self._shown else len(label)
        for n in range(max(first, 1), min(last, len(lines)) + 1):
            if n not in self.shown(label):
                line = cut(lines[n - 1], WIDTH)
                if (used := used + len(f"{n}\t{line}\n")) > room:
                    break
                self._shown.setdefault(label, {})[n] = line
        return used

    def _load(self, labels: Iterable[str]) -> None:
        paths = defaultdict(list)
        for file in (self.files[label] for label in labels if label not in self._texts):
            paths[file.snapshot].append(file.path)
        for snapshot, some in paths.items():
            for path, text in snapshot.repository.read_all(snapshot.commit, some).items():
                self._texts[snapshot.prefix + path] = text if text and len(text) <= LARGEST_FILE else ""


def _worth(label: str) -> float:
    return 1 if is_own_code(label) else NOT_OWN_CODE


def _in_name(label: str, weights: Mapping[str, float]) -> float:
    return sum(weight for word, weight in weights.items() if word in label.lower())


def _passages(label: str, text: str, words: Iterable[str]) -> Iterable[_Passage]:
    """Yield the overlapping passages that have any of the words, in the part of a line that can be shown."""
    lines = [line[:WIDTH] for line in lines_of(text.lower())]
    for start in range(0, len(lines), PASSAGE // 2):
        passage = "\n".join(lines[start : start + PASSAGE])
        if found := frozenset(word for word in words if word in passage):
            yield _Passage(label, start + 1, found)


def _numbered(rows: Mapping[int, str]) -> str:
    return "\n".join("...\n" * (n > 1 and n - 1 not in rows) + f"{n}\t{rows[n]}" for n in sorted(rows))
