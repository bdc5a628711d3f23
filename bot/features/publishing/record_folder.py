"""A project's repository in the data folder. It is a cache of what the database holds."""

from collections.abc import Mapping, Sequence

from sqlalchemy.orm import Session

from agents.knowledge.pages import masked_publication
from agents.records.publication import Difference, File, Publication
from bot.features.publishing import record_history
from bot.features.publishing.archive import OwnArchive, commit_message
from bot.features.publishing.unwanted_words import Unwanted
from bot.features.publishing.work_tree import WorkTree, Written
from bot.store import pages

_NONE = Written(None, {})


def _own(publication: Publication | None) -> Sequence[File]:
    return masked_publication(publication).files if publication and publication.repository is None else ()


def _written(publication: Publication) -> Written:
    files = publication.files if publication.repository is None else ()
    return Written(publication.hash, {file.path: file.id for file in files})


class RecordFolder:
    def __init__(self, archive: OwnArchive) -> None:
        self._archive = archive
        self.path = archive.integrations.settings.home / archive.key
        self._tree = WorkTree(self.path, archive.integrations.alive)

    def publish(self, publication: Publication) -> None:
        rows, paths = self._archive.rows(publication.run), {file.id: file.path for file in publication.files}
        with self._tree.locked():
            if self._tree.contents() is None:
                self._write_all()
            earlier = {path: row.name for row in rows for path in (row.sent_as, row.path) if path}
            self._replace(publication.run, publication, earlier)
            with self._archive.database.write() as session:
                for row in rows:
                    pages.change(session, row, sent_as=paths.get(row.name))
            self._erase()

    def catch_up(self) -> None:
        """With what other workers have published, changed or taken back."""
        with self._tree.locked():
            if (contents := self._tree.contents()) is None:
                self._write_all()
                return
            with self._archive.database.read() as session:
                latest = pages.publication_hashes(session, self._archive.channels(session))
                behind = [
                    run for run in {*contents, *latest} if latest.get(run) != contents.get(run, _NONE).hash
                ]
                now = {one.run: one for one in self._publications(session, behind)} if behind else {}
            for run in sorted(behind):
                self._replace(run, now.get(run), {})
            if behind:
                self._erase()

    def rebuild(self) -> int:
        """Gives the number of files."""
        with self._tree.locked():
            written = self._write_all()
            self._erase()
            return written

    def _erase(self) -> None:
        """After every write, as a meeting may have been forgotten since its files were read."""
        with self._archive.database.read() as session:
            unwanted = Unwanted.read(session, self._archive.integrations.settings, self._archive.key)
        record_history.erase(self._tree, unwanted)

    def _publications(self, session: Session, runs: Sequence[int] | None = None) -> list[Publication]:
        return pages.publications(session, self._archive.channels(session), runs)

    def _write_all(self) -> int:
        with self._archive.database.read() as session:
            publications = self._publications(session)
        files, tree = [file for one in publications for file in _own(one)], self._tree
        tracked = tree.git("ls-files", "-z").decode(errors="replace") if tree.whole.exists() else ""
        tree.whole.unlink(missing_ok=True)
        self.path.mkdir(exist_ok=True)
        tree.git("init", "--quiet", "--initial-branch=main", "--template=")
        self._write(files, {path: path for path in tracked.split("\0")[:-1]}, every=True)
        tree.note({one.run: _written(one) for one in publications})
        return len(files)

    def _replace(self, run: int, publication: Publication | None, earlier: Mapping[str, str]) -> None:
        contents, new = self._tree.contents() or {}, _written(publication) if publication else _NONE
        earlier = {**earlier, **contents.pop(run, _NONE).ids}
        # First, so that no file is lost track of if this is cut short.
        self._tree.note(contents | {run: Written("", {**earlier, **new.ids})})
        self._write(_own(publication), earlier)
        self._tree.note(contents | {run: new} if publication else contents)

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
        with self._tree.committing(commit_message(differences, files), sorted(before)):
            for path in gone:
                (self.path / path).unlink(missing_ok=True)
            for file in changed:
                self._tree.save(self.path / file.path, file.text)

    def _read(self, path: str) -> bytes | None:
        return file.read_bytes() if (file := self.path / path).is_file() else None
