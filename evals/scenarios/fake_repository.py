"""Stands in for git and the sandbox. Files are texts in memory, and no command is really run."""

import json
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from copy import copy
from difflib import unified_diff
from typing import Self

from agents.base import Failure
from agents.code.diffs import Base, Change, Conflict, FileDiff
from agents.interfaces.repository import (
    Checkout,
    Command,
    CommandResult,
    DependencyChanges,
    MergeResult,
    NoSuchFile,
)
from agents.records import short_hash
from agents.records.merge import BaseMoved
from bot.integrations.git.mirror import Entry, Heads
from bot.sandbox import conventions
from evals.scenarios.given import Check, Given

MAIN = "main"

Files = dict[str, str]


def _changed(files: Files, changes: Mapping[str, str | None]) -> Files:
    return {path: text for path, text in {**files, **changes}.items() if text is not None}


def _differing(one: Files, other: Files) -> list[str]:
    return sorted(path for path in one.keys() | other.keys() if one.get(path) != other.get(path))


class FakeRepository:
    def __init__(self, given: Given) -> None:
        branches = {name: _changed(given.files, changes) for name, changes in given.branches.items()}
        self._commits, self._checks = {MAIN: given.files, **branches}, given.checks
        self.moved_to = MAIN
        """The commit that an update from the base brings in."""
        self._configured: Sequence[str] | None = None

    @property
    def mirror(self) -> "FakeMirror":
        return FakeMirror(self)

    def merge_into_main(self, branch: str) -> None:
        self._commits[MAIN] = self._at(branch)

    def merge(self, base: Base, head: str, pushed_to: str) -> MergeResult:
        """Merge whole files: one that both sides changed is a conflict."""
        old, ours, theirs = self._at(base.commit), self._at(head), self._at(self.moved_to)
        files = {path: ours.get(path) for path in _differing(old, ours)}
        both = [path for path in _differing(old, theirs) if path in files]
        for path in both:
            files[path] = f"<<<<<<< ours\n{ours.get(path, '')}=======\n{theirs.get(path, '')}>>>>>>> theirs\n"
        conflicts = tuple(Conflict(path=path, cause="Both sides changed it.") for path in both)
        return MergeResult(Base(branch=base.branch, commit=self.moved_to), json.dumps(files), conflicts)

    def behind(self, base: Base, latest: Base, branch: str, head: str) -> BaseMoved:
        """Foresee no conflict, as nothing is really pushed here."""
        return BaseMoved(base=latest.branch)

    def patch(self, before: str, after: str) -> str:
        old, new = self._at(before), self._at(after)
        return json.dumps({path: new.get(path) for path in _differing(old, new)})

    def latest(self, branch: str | None = None) -> Base:
        return Base(branch=branch or MAIN, commit=MAIN)

    def files(self, commit: str) -> list[str]:
        return sorted(self._at(commit))

    def read(self, commit: str, path: str) -> str | None:
        return self._at(commit).get(path)

    def read_all(self, commit: str, paths: Sequence[str]) -> dict[str, str | None]:
        return {path: self.read(commit, path) for path in paths}

    def occurrences(self, commit: str, words: Collection[str]) -> dict[str, Counter[str]]:
        texts = {path: text.lower() for path, text in self._at(commit).items()}
        counts = {path: +Counter({word: texts[path].count(word) for word in words}) for path in texts}
        return {path: found for path, found in counts.items() if found}

    def link(self, commit: str, path: str, line: int | None = None) -> str | None:
        return None

    def build(self, base: Base, changes: Sequence[Change]) -> str:
        head = base.commit
        for change in changes:
            parent, head = head, short_hash([head, change.model_dump()])
            self._commits[head] = _changed(
                self._at(change.merges.commit if change.merges else parent), json.loads(change.patch)
            )
        return head

    def diff(self, before: str, after: str) -> list[FileDiff]:
        old, new = self._at(before), self._at(after)

        def unified(path: str) -> str:
            sides = (files.get(path, "").splitlines(keepends=True) for files in (old, new))
            return "".join(unified_diff(next(sides), next(sides), f"a/{path}", f"b/{path}"))

        return [FileDiff(path, old.get(path), new.get(path), unified(path)) for path in _differing(old, new)]

    def setup(self, base: Base) -> list[str]:
        return []

    def results(self, base: Base, commit: str, *, dependencies_of: str | None = None) -> "NoResults":
        return NoResults()

    def checks(self, base: Base) -> list[Command]:
        if self._configured is not None:
            return [conventions.configured(line) for line in self._configured]
        return [Command(check.kind, check.line) for check in self._checks if check.usual]

    def checked_by(self, lines: Sequence[str] | None) -> Self:
        """Return the same repository, with these as its configured checks."""
        same = copy(self)
        same._configured = lines
        return same

    def manifests(self, commit: str, paths: Iterable[str]) -> list[str]:
        """Return none, as nothing is ever installed here."""
        return []

    def dependency_changes(self, base: Base, commit: str) -> DependencyChanges:
        return DependencyChanges()

    def lock_updates(self, base: Base, commit: str, parent: str) -> dict[str, str]:
        return {}

    def checkout(
        self, base: Base, commit: str, *, read_only: bool = False, dependencies_of: str | None = None
    ) -> AbstractContextManager[Checkout]:
        return nullcontext(FakeCheckout(self._at(commit), self._checks))

    def _at(self, commit: str) -> Files:
        if commit not in self._commits:
            raise Failure(f"The scenario has no branch called {commit}.")
        return self._commits[commit]


class NoResults:
    """Remembers nothing, as a scenario's commands cost nothing."""

    def locked(self) -> AbstractContextManager[None]:
        return nullcontext()

    def get(self, line: str) -> CommandResult | None:
        return None

    def put(self, line: str, result: CommandResult) -> None:
        pass

    def drop(self, line: str) -> None:
        pass


class FakeMirror:
    """The part of a mirror that features read for themselves. A file's text is also its blob's id."""

    def __init__(self, repository: FakeRepository) -> None:
        self._repository = repository

    def heads(self) -> Heads:
        return Heads(self._repository.latest(), {})

    def fetch_pull(self, number: int, commit: str) -> None:
        self._repository.files(commit)

    def start_of_merged(self, number: int, head: str, into: str, merge: str) -> str:
        return into

    def diff(self, before: str, after: str) -> list[FileDiff]:
        return self._repository.diff(before, after)

    def entries(self, commit: str) -> dict[str, Entry]:
        texts = {path: self._repository.read(commit, path) or "" for path in self._repository.files(commit)}
        return {path: Entry("100644", text, len(text.encode())) for path, text in texts.items()}

    def contents(self, entries: Sequence[Entry]) -> list[bytes]:
        return [entry.blob.encode() for entry in entries]


class FakeCheckout:
    def __init__(self, files: Files, checks: Sequence[Check]) -> None:
        self._committed, self._files, self._checks = files, dict(files), checks

    def run(self, line: str) -> CommandResult:
        check = next((check for check in self._checks if check.line == line), None)
        if check is None:
            return CommandResult(127, f"The scenario's checks have no command “{line}”.")
        if self._holds(check.fails_on) and not self._holds(check.unless):
            return CommandResult(1, f"It fails on {check.fails_on}")
        return CommandResult(0, check.prints)

    def read(self, path: str) -> str:
        if path not in self._files:
            raise NoSuchFile(f"There is no file {path}.")
        return self._files[path]

    def write(self, path: str, text: str) -> None:
        self._files[path] = text

    def delete(self, path: str) -> None:
        self.read(path)
        del self._files[path]

    def changed(self) -> list[str]:
        return _differing(self._committed, self._files)

    def patch(self, paths: Sequence[str] | None = None) -> str:
        changes = {path: self._files.get(path) for path in self.changed() if paths is None or path in paths}
        return json.dumps(changes) if changes else ""

    def apply(self, patch: str) -> None:
        self._files = _changed(self._files, json.loads(patch))

    def _holds(self, text: str | None) -> bool:
        return text is not None and any(text in file for file in self._files.values())
