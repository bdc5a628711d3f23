"""Writes publications to a project's repository in the data folder, which is a cache of the database."""

from collections.abc import Mapping, Sequence

from sqlalchemy.orm import Session

from agents.knowledge.pages import masked_publication
from agents.knowledge.record_index import index_in_data_folder
from agents.records.publication import Difference, File, Publication
from bot.features.publishing import page_store, record_history
from bot.features.publishing.archive import INDEX, OwnArchive, commit_message
from bot.features.publishing.unwanted_words import UnwantedWords, erasure_state, may_hold_unwanted_words
from bot.features.publishing.work_tree import NO_FILES, Manifest, WorkTree


class RecordFolder:
    def __init__(self, archive: OwnArchive) -> None:
        self._archive = archive
        self.path = archive.integrations.settings.home / archive.key
        self._tree = WorkTree(self.path, archive.integrations.alive)

    def publish(self, publication: Publication) -> None:
        """Commit one meeting's files.

        The history is searched for unwanted words only if these files may have brought some, or if something
        has been forgotten or made private since the last search.
        """
        paths = {file.id: file.path for file in publication.files}
        with self._tree.locked():
            if not self._tree.is_complete:
                self._write_all()
            checked_against = self._tree.checked_against
            self._replace(publication.run, publication)
            with self._archive.database.write() as session:
                page_store.mark_sent(session, self._archive.key, publication.run, paths)
                if not (state := erasure_state(session)):
                    return
                is_clean = state == checked_against and not may_hold_unwanted_words(session, publication)
            if not is_clean:
                self._erase()
            self._tree.mark_checked(state)

    def catch_up(self) -> None:
        """Write what other workers have published, changed or taken back."""
        with self._tree.locked():
            if not self._tree.is_complete:
                self._write_all()
                return
            written = {run: manifest.hash for run, manifest in self._tree.manifests().items()}
            with self._archive.database.read() as session:
                latest = page_store.publication_hashes(session, self._archive.channels(session))
                behind = [run for run in {*written, *latest} if latest.get(run) != written.get(run)]
                if not behind:
                    return
                by_run = {publication.run: publication for publication in self._publications(session, behind)}
            for run in sorted(behind):
                self._replace(run, by_run.get(run))
            self._erase()

    def rebuild(self) -> int:
        """Write every file again, and return how many there are."""
        with self._tree.locked():
            count = self._write_all()
            self._erase()
            return count

    def _erase(self) -> None:
        """Erase unwanted words after a write, as a meeting may be forgotten once its files are read."""
        with self._archive.database.read() as session:
            unwanted = UnwantedWords.read(session, self._archive.integrations.settings, self._archive.key)
        record_history.erase(self._tree, unwanted)

    def _publications(self, session: Session, runs: Sequence[int] | None = None) -> list[Publication]:
        return page_store.publications(session, self._archive.channels(session), runs)

    def _write_all(self) -> int:
        with self._archive.database.read() as session:
            publications = self._publications(session)
        theirs = [(publication, _files_of(publication)) for publication in publications]
        files, tree = [file for _, some in theirs for file in some], self._tree
        tree.mark_incomplete()
        self.path.mkdir(exist_ok=True)
        tree.git("init", "--quiet", "--initial-branch=main", "--template=")
        tracked = tree.git("ls-files", "-z").decode(errors="replace").split("\0")[:-1]
        self._write(files, {path: path for path in tracked}, always_commit=True)
        tree.mark_complete({publication.run: _manifest_of(publication, some) for publication, some in theirs})
        return sum(file.id != INDEX for file in files)

    def _replace(self, run: int, publication: Publication | None) -> None:
        """Replace a run's files with those of its publication, or remove them if it has none."""
        files = _files_of(publication) if publication else ()
        earlier, new = (
            self._tree.manifest(run).ids,
            _manifest_of(publication, files) if publication else NO_FILES,
        )
        # This comes first, so that no file is lost track of if the rest is cut short.
        self._tree.save_manifest(run, Manifest("", earlier | new.ids))
        self._write(files, earlier)
        self._tree.save_manifest(run, new)

    def _write(self, files: Sequence[File], earlier: Mapping[str, str], always_commit: bool = False) -> None:
        """Write and commit these files, and remove the rest of `earlier`, which has records' ids by path.

        `always_commit` does not trust that files which are right on disk are also committed.
        """
        wanted = {file.path: file for file in files}
        before = {path: self._read(path) for path in {*earlier, *wanted}}
        gone = {path: name for path, name in earlier.items() if path not in wanted}
        changed = [file for file in files if before[file.path] != file.text.encode()]
        had = {
            *(earlier[path] for path in gone if before[path]),
            *(file.id for file in files if before[file.path]),
        }
        named = changed or (files if always_commit else ())
        differences = [Difference(verb="update" if file.id in had else "add", id=file.id) for file in named]
        differences += [Difference(verb="remove", id=name) for name in had - {file.id for file in files}]
        if not (differences or always_commit):
            return
        with self._tree.committing(commit_message(differences, files), sorted(before)):
            for path in gone:
                (self.path / path).unlink(missing_ok=True)
            for file in changed:
                self._tree.save(self.path / file.path, file.text)

    def _read(self, path: str) -> bytes | None:
        return file.read_bytes() if (file := self.path / path).is_file() else None


def _files_of(publication: Publication) -> Sequence[File]:
    """Return its files, masked, and their index. One that goes to the project's repository has none here."""
    if publication.repository is not None:
        return ()
    masked = masked_publication(publication)
    path, text = index_in_data_folder(masked)
    index = [File(id=INDEX, path=path, text=text, headline=INDEX, approver=None)] if text else []
    return (*masked.files, *index)


def _manifest_of(publication: Publication, files: Sequence[File]) -> Manifest:
    return Manifest(publication.hash, {file.path: file.id for file in files})
