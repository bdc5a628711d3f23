"""The two places where a project's records are kept, and the path that each record's file gets there."""

import posixpath
import re
from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import groupby

from sqlalchemy import select
from sqlalchemy.orm import Session

from agents.base import Failure
from agents.code.diffs import Base
from agents.interfaces.memory import Entry
from agents.knowledge.page_reader import Page
from agents.knowledge.pages import path_of
from agents.knowledge.record_index import Index, index_of
from agents.records import Record, short_hash
from agents.records.adr import Adr
from agents.records.publication import Comparison, Difference, File
from agents.text.markdown import unlinked
from bot.features.publishing import file_states, page_store, superseded
from bot.features.publishing.adr_numbers import Series
from bot.features.publishing.file_states import FileVersion, Target, Tree
from bot.integrations.git.mirror import Heads, Mirror
from bot.integrations.project import Integrations
from bot.settings import Settings
from bot.store import privacy, records
from bot.store.tables import PageRow, ProposalRow

MOST_NAMED = 4
INDEX = "the index"
"""What a meeting's file in the index is called, where a record's file goes by its id."""
INDEX_UPDATE = Difference(verb="update", id=INDEX)


def archive_of(integrations: Integrations, channel: str, private: bool) -> "OwnArchive | TeamArchive":
    if private:
        return OwnArchive(integrations, channel)
    name = integrations.project.publish_to
    return TeamArchive(integrations, name) if name else OwnArchive(integrations)


def folder_key(settings: Settings, channel: str, private: bool) -> str:
    """Return the path, within the data folder, of the repository for a channel's records."""
    projects = settings.config.projects
    name = next((name for name in projects if channel in projects[name].channels), None)
    if not name or (private and len(projects[name].channels) > 1):
        name = f"channel-{channel}"
    safe = re.sub(r"[^\w-]", "-", name)[:60]
    return f"records/{safe if safe == name else f'{safe}-{short_hash(name)[:6]}'}"


class _Archive:
    """What the two implementations of `agents.interfaces.archive.Archive` share. Make one for each step."""

    repository: str | None
    private_to: str | None = None

    def __init__(self, integrations: Integrations, key: str, folder: str) -> None:
        assert integrations.database
        self.integrations, self.database = integrations, integrations.database
        self.key, self._folder = key, folder

    @property
    def instead_of(self) -> str | None:
        return self.integrations.project.publish_to if self.private_to else None

    def channels(self, session: Session) -> tuple[str, ...]:
        """Return the channels whose records belong in it."""
        if self.private_to:
            return (self.private_to,)
        private = privacy.private_channels(session)
        return tuple(channel for channel in self.integrations.project.channels if channel not in private)

    def rows(self, run: int) -> Sequence[PageRow]:
        with self.database.read() as session:
            return page_store.of_run(session, self.key, run)

    def written(self, run: int) -> dict[str, str]:
        return {row.name: row.sent_as for row in self.rows(run) if row.sent_as}

    def path_of(self, entry: Entry[Record]) -> str | None:
        with self.database.read() as session:
            row = session.get(PageRow, (self.key, entry.id))
        if row:
            return row.path
        return None if isinstance(entry.record, Adr) else self._usual_path(entry)

    def _usual_path(self, entry: Entry[Record]) -> str:
        return posixpath.join(self._folder, path_of(entry))

    def _rows_of(self, entries: Sequence[Entry[Record]]) -> dict[str, PageRow]:
        """Return the rows of the meeting that these records come from, by id."""
        return {row.name: row for entry in entries[:1] for row in self.rows(entry.origin.run)}

    def _reserve(
        self,
        entries: Sequence[Entry[Record]],
        rows: Mapping[str, PageRow],
        settled: Mapping[str, str],
        series: Series | None,
    ) -> dict[str, str]:
        """Store each record's path, unless its row already has it, and return them all.

        An ADR with no `settled` path takes the next number in the series. It is always stored, as its record
        may show the number that it has in another archive.
        """
        paths = {
            entry.id: settled.get(entry.id) or self._usual_path(entry)
            for entry in entries
            if not isinstance(entry.record, Adr)
        }
        unchanged = {name for name, row in rows.items() if row.path == paths.get(name)}
        if to_store := {entry.id: entry for entry in entries if entry.id not in unchanged}:
            with self.database.write() as session:
                query = select(PageRow).filter_by(archive=self.key).where(PageRow.name.in_(to_store))
                stored = {row.name: row for row in session.scalars(query)}
                for name, entry in to_store.items():
                    paths[name] = self._store(session, entry, stored.get(name), settled.get(name), series)
        return paths

    def _store(
        self,
        session: Session,
        entry: Entry[Record],
        row: PageRow | None,
        path: str | None,
        series: Series | None,
    ) -> str:
        if not row:
            row = PageRow(archive=self.key, name=entry.id, run_id=entry.origin.run)
            if self.private_to and (earlier := page_store.numbered(session, entry.id, free_in=self.key)):
                row.number, path = earlier.number, earlier.path  # It keeps the number that people know.
        if path is None and isinstance(entry.record, Adr):
            assert series
            row.number = 1 + max(
                series.last, page_store.highest_number(session, self.key, self.integrations.project.channels)
            )
            path = series.path(row.number, entry.record.title)
        row.path = path or self._usual_path(entry)
        session.add(row)
        if row.number is not None:
            records.place(session, entry.id, f"ADR-{row.number:04}", None)
        return row.path

    def _series(self, repository: str, merged: Sequence[str]) -> Series:
        """Return a repository's series of ADRs, including those that are still to be merged."""
        own = Series.among(merged)
        return Series.among(
            [*merged, *self.integrations.forge(repository).proposed_paths()],
            own.folder if own.paths else None,
        )


class OwnArchive(_Archive):
    """A repository in the data folder: the project's, or else a private channel's."""

    repository = None

    def __init__(self, integrations: Integrations, private_to: str | None = None) -> None:
        self.private_to, channel = private_to, private_to or integrations.project.channels[0]
        super().__init__(integrations, folder_key(integrations.settings, channel, bool(private_to)), "")
        self._rows: dict[int, Sequence[PageRow]] = {}

    def rows(self, run: int) -> Sequence[PageRow]:
        """Return the rows as this step first read them. No poll changes them, as one does a team's."""
        if run not in self._rows:
            self._rows[run] = super().rows(run)
        return self._rows[run]

    def place(self, entries: Sequence[Entry[Record]]) -> dict[str, str]:
        rows, adrs = self._rows_of(entries), {entry.id for entry in entries if isinstance(entry.record, Adr)}
        numbered = {name: row.path for name, row in rows.items() if name in adrs and row.path}
        return self._reserve(entries, rows, numbered, self._longest_series() if adrs - {*numbered} else None)

    def compare(self, run: int, files: Sequence[File]) -> None:
        return None

    def _longest_series(self) -> Series:
        repositories = {
            name: self.integrations.repository(name) for name in self.integrations.project.repositories
        }
        found = (self._series(name, repo.files(repo.latest().commit)) for name, repo in repositories.items())
        return max(found, key=lambda series: series.last, default=Series.among(()))


class TeamArchive(_Archive):
    """One of the project's repositories, with its default branch as it was when first read."""

    repository: str

    def __init__(self, integrations: Integrations, repository: str) -> None:
        source = integrations.source(repository)
        super().__init__(
            integrations,
            (source.hosted_as or "").lower() or str(source.path),
            integrations.project.records_folder,
        )
        self.repository = repository

    @cached_property
    def mirror(self) -> Mirror:
        return self.integrations.repository(self.repository).mirror

    @cached_property
    def heads(self) -> Heads:
        return self.mirror.heads()

    @property
    def base(self) -> Base:
        return self.heads.default

    def tip(self, branch: str) -> str | None:
        commit = self.heads.branches.get(branch)
        return commit and self.mirror.tip(branch, commit)

    @cached_property
    def tree(self) -> Tree:
        """Every file on the default branch. Listing them is slow in a large repository."""
        return self.mirror.entries(self.base.commit)

    @cached_property
    def numbers(self) -> set[int]:
        """The numbers of the ADRs on the default branch."""
        return set(Series.among(self.tree).paths)

    def merged(self, rows: Sequence[PageRow]) -> dict[str, FileVersion]:
        """Return these records' files on the default branch, by id."""
        return file_states.versions(self.mirror, self.base.commit, rows)

    def index(self, meeting: str, pages: Mapping[str, Page]) -> Index:
        return index_of(self._folder, meeting, pages)

    def index_is_behind(self, merged: Mapping[str, FileVersion]) -> bool:
        """Return whether a meeting's index on the default branch differs from its files, as after an edit."""
        pages = {version.path: version.page for version in merged.values() if version.page}
        if not pages:
            return False
        path, text = self.index(str(next(iter(pages.values())).front.get("meeting")), pages)
        there = self.mirror.texts(self.mirror.entries_at(self.base.commit, [path]).values())
        return any(one.split() != (text or "").split() for one in there.values())

    def place(self, entries: Sequence[Entry[Record]]) -> dict[str, str]:
        rows = self._rows_of(entries)
        self._require_free_paths([entry for entry in entries if entry.id not in rows])
        paths = {name: version.path for name, version in self.merged(list(rows.values())).items()}
        # An ADR that has been on the default branch keeps its number, wherever people have since put it.
        kept = (row for row in rows.values() if row.number and (row.stamp or row.number not in self.numbers))
        paths = {row.name: row.path for row in kept} | paths
        unnumbered = any(isinstance(entry.record, Adr) and entry.id not in paths for entry in entries)
        return self._reserve(
            entries, rows, paths, self._series(self.repository, list(self.tree)) if unnumbered else None
        )

    def compare(self, run: int, files: Sequence[File]) -> Comparison:
        rows = self.rows(run)
        with self.database.read() as session:
            proposal = session.get(ProposalRow, (self.key, run))
        unmerged = proposal.branch if proposal and proposal.state != "merged" else ""
        to_merge, troubles = [], [self._import_warning(row) for row in rows if row.trouble]
        merged = self.merged(rows)
        targets = file_states.targets(rows, files, merged)
        for target in targets:
            if target.difference and (target.is_new or target.row.offered_on == unmerged):
                to_merge.append(target.difference)
            elif target.difference:
                troubles.append(self._conflict_warning(target))
        offering = bool(proposal and proposal.state == "open") or any(target.is_new for target in targets)
        if offering and not to_merge and self.index_is_behind(merged):
            to_merge.append(INDEX_UPDATE)
        troubles += self._unmarked([file for file in files if Difference(verb="add", id=file.id) in to_merge])
        return Comparison(commit=self.base.commit, to_merge=tuple(to_merge), troubles=tuple(troubles))

    def _unmarked(self, files: Sequence[File]) -> list[str]:
        """Return a warning for each ADR that these supersede, but whose status can't be changed."""
        paths = {path: file.id for file in files for path in file.supersedes}
        markable = superseded.markable(self.mirror, self.base.commit, paths)
        return [
            f"{name} supersedes {path}, which is gone or is not UTF-8. Mark it by hand."
            for path, name in paths.items()
            if path not in markable
        ]

    def _import_warning(self, row: PageRow) -> str:
        cause = f"{row.path} on {self.base.branch} was not taken in, as {row.trouble}."
        return f"{cause} {row.name} is unchanged, and the file is left alone until that is put right."

    def _conflict_warning(self, target: Target) -> str:
        name, where = target.row.name, f"{target.path} on {self.base.branch}"
        if target.gist == file_states.GONE:
            return f"{name} no longer stands, but {where} says that it does. Change or delete that file."
        if target.path not in self.tree:
            return f"There is no {where}, but {name} is still on record. To drop it, withdraw it here."
        return f"{where} differs from {name} in its status, quotes or links, which can't be changed in git."

    def _require_free_paths(self, entries: Sequence[Entry[Record]]) -> None:
        """Refuse to replace a file from an earlier database, as ids start again with a new one."""
        usual = {self._usual_path(entry): entry for entry in entries if not isinstance(entry.record, Adr)}
        taken = self.mirror.entries_at(self.base.commit, usual)
        for version in file_states.read(self.mirror, taken, taken).values():
            if not version.page or version.page.revision != usual[version.path].ref.hash:
                raise Failure(
                    f"{self.repository} already has a {version.path}, which is not this record's. "
                    "Move that file, or set another records_folder in countersign.toml."
                )


def commit_message(differences: Sequence[Difference], files: Sequence[File]) -> str:
    """Return a message that names records and people, and has none of the meeting's words."""
    approvers = {file.id: file.approver for file in files if not file.held}
    # The index follows the records, so it is named only if nothing else changes.
    named = [change for change in differences if change.id != INDEX] or [INDEX_UPDATE] * bool(differences)
    ordered = sorted(named, key=lambda change: (change.verb, change.id))
    groups = groupby(ordered, key=lambda change: change.verb)
    subject = "; ".join(f"{verb} {', '.join(change.id for change in group)}" for verb, group in groups)
    if not 0 < len(ordered) <= MOST_NAMED:
        subject = f"record {len(ordered)} changes" if ordered else "take back what no longer stands"
    lines = (
        f"{change.verb.title()} {change.id}"
        + (f", approved by {unlinked(by)}" if (by := approvers.get(change.id)) else "")
        for change in ordered
    )
    return "\n".join((subject[0].upper() + subject[1:], "", *lines))
