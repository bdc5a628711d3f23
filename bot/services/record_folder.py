"""A project's repository in the data folder. It is a cache of what the database holds."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import NamedTuple, Self

from sqlalchemy.orm import Session

from agents.archive import Difference, File
from agents.base import Failure
from agents.knowledge.publisher import Publication
from bot.sandbox.folders import locked
from bot.services.archive import OwnArchive, commit_message
from bot.services.git import EMAIL, NAME
from bot.services.git_process import GitProcess
from bot.store import pages


class _Written(NamedTuple):
    """One meeting's files, as this folder has them."""

    hash: str | None
    ids: dict[str, str]
    """By path."""

    @classmethod
    def of(cls, publication: Publication) -> Self:
        return cls(publication.hash, {file.path: file.id for file in _own(publication)})


_NONE = _Written(None, {})


def _own(publication: Publication | None) -> Sequence[File]:
    return publication.files if publication and publication.repository is None else ()


class RecordFolder:
    def __init__(self, archive: OwnArchive) -> None:
        self._archive = archive
        self.path = archive.outside.settings.home / archive.key
        # A commit takes moments, and one that is begun is better finished.
        self._git = GitProcess(self.path / ".git", lambda: True, None)
        self._whole = self.path / ".git" / "countersign-whole"
        """There once every meeting's files are. It says which those are, as other workers publish too."""
        self._begun = self.path / ".git" / "countersign-begun"
        """Describes the commit for which files are being changed."""

    def publish(self, publication: Publication) -> None:
        rows, paths = self._archive.rows(publication.run), {file.id: file.path for file in publication.files}
        with self._locked():
            if self._contents() is None:
                self._write_all()
            earlier = {path: row.name for row in rows for path in (row.sent_as, row.path) if path}
            self._replace(publication.run, publication, earlier)
            with self._archive.database.write() as session:
                for row in rows:
                    pages.change(session, row, sent_as=paths.get(row.name))

    def catch_up(self) -> None:
        """With what other workers have published, changed or taken back."""
        with self._locked():
            if (contents := self._contents()) is None:
                self._write_all()
                return
            with self._archive.database.read() as session:
                latest = pages.editions(session, self._archive.outside.project.channels)
                behind = [
                    run for run in {*contents, *latest} if latest.get(run) != contents.get(run, _NONE).hash
                ]
                now = {one.run: one for one in self._publications(session, behind)} if behind else {}
            for run in sorted(behind):
                self._replace(run, now.get(run), {})

    def rebuild(self) -> int:
        """Gives the number of files."""
        with self._locked():
            return self._write_all()

    def _publications(self, session: Session, runs: Sequence[int] | None = None) -> list[Publication]:
        return pages.publications(session, self._archive.outside.project.channels, runs)

    def _write_all(self) -> int:
        with self._archive.database.read() as session:
            publications = self._publications(session)
        files = [file for one in publications for file in _own(one)]
        tracked = self._run("ls-files", "-z").split("\0")[:-1] if self._whole.exists() else []
        self._whole.unlink(missing_ok=True)
        self.path.mkdir(exist_ok=True)
        self._run("init", "--quiet", "--initial-branch=main", "--template=")
        self._write(files, {path: path for path in tracked}, every=True)
        self._note({one.run: _Written.of(one) for one in publications})
        return len(files)

    def _replace(self, run: int, publication: Publication | None, earlier: Mapping[str, str]) -> None:
        contents, new = self._contents() or {}, _Written.of(publication) if publication else _NONE
        earlier = {**earlier, **contents.pop(run, _NONE).ids}
        # First, so that no file is lost track of if this is cut short.
        self._note(contents | {run: _Written("", {**earlier, **new.ids})})
        self._write(_own(publication), earlier)
        self._note(contents | {run: new} if publication else contents)

    def _contents(self) -> dict[int, _Written] | None:
        """By run. None unless the folder is whole."""
        try:
            return {int(run): _Written(*one) for run, one in json.loads(self._whole.read_text()).items()}
        except (FileNotFoundError, ValueError):
            return None

    def _note(self, contents: Mapping[int, _Written]) -> None:
        unfinished = self._whole.with_suffix(".new")
        unfinished.write_text(json.dumps(contents))
        unfinished.replace(self._whole)

    def _write(self, files: Sequence[File], earlier: Mapping[str, str], every: bool = False) -> None:
        """`earlier` has the ids of the files that may be there now, by path. `every` trusts none of them."""
        wanted = {file.path: file for file in files}
        before = {path: self._read(path) for path in {*earlier, *wanted}}
        gone = {path: name for path, name in earlier.items() if path not in wanted}
        changed = [file for file in files if before[file.path] != file.text.encode()]
        had = {
            *(earlier[path] for path in gone if before[path]),
            *(file.id for file in files if before[file.path]),
        }
        named = changed or (files if every else ())
        differences = [Difference(verb="update" if file.id in had else "add", id=file.id) for file in named]
        differences += [Difference(verb="remove", id=name) for name in had - {file.id for file in files}]
        if not (differences or every):
            return
        unfinished = self._begun.with_suffix(".new")
        unfinished.write_text(json.dumps([commit_message(differences, files), sorted(before)]))
        unfinished.replace(self._begun)
        for path in gone:
            (self.path / path).unlink(missing_ok=True)
        for file in changed:
            (self.path / file.path).parent.mkdir(parents=True, exist_ok=True)
            unfinished.write_bytes(file.text.encode())
            unfinished.replace(self.path / file.path)
        self._commit()

    def _read(self, path: str) -> bytes | None:
        return file.read_bytes() if (file := self.path / path).is_file() else None

    def _commit(self) -> None:
        message, paths = json.loads(self._begun.read_text())
        self._run(
            "update-index", "--add", "--remove", "-z", "--stdin", stdin="".join(f"{p}\0" for p in paths)
        )
        self._run("commit", "--quiet", "--file=-", stdin=message)
        self._begun.unlink()

    def _run(self, *arguments: str, stdin: str = "") -> str:
        env = {
            f"GIT_{role}_{key}": value
            for role in ("AUTHOR", "COMMITTER")
            for key, value in (("NAME", NAME), ("EMAIL", EMAIL))
        }
        ended = self._git.run(*arguments, stdin=stdin.encode(), env=env | {"GIT_WORK_TREE": str(self.path)})
        # A commit with nothing to commit fails too, but with no word on standard error.
        if ended.code and (ended.err or ended.code != 1):
            raise Failure(
                f"git {arguments[0]} failed in {self.path}: {ended.cause} "
                "If that folder is damaged, delete it: it is written again from the database."
            )
        return ended.out.decode(errors="replace")

    @contextmanager
    def _locked(self) -> Iterator[None]:
        """First it finishes whatever a process that was killed had begun."""
        try:
            with locked(self.path, self._archive.outside.alive):
                for stale in (*self.path.glob(".git/*.lock"), *self.path.glob(".git/refs/**/*.lock")):
                    stale.unlink(missing_ok=True)
                if self._begun.exists():
                    self._commit()
                yield
        except OSError as error:
            raise Failure(f"Can't write the records in {self.path}: {error.strerror}.") from None
