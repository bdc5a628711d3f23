"""Where a project's records are kept: a repository in the data folder, or the one that it publishes to."""

import posixpath
import re
from collections.abc import Sequence
from functools import cached_property
from itertools import groupby

from sqlalchemy.orm import Session

from agents.base import Failure
from agents.code.diffs import Base
from agents.interfaces.memory import Entry
from agents.knowledge.pages import path_of
from agents.records import Record, short_hash
from agents.records.adr import Adr
from agents.records.publication import Comparison, Difference, File
from agents.text.markdown import unlinked
from bot.features.publishing import file_states
from bot.features.publishing.file_states import Copy, Tree, Wish
from bot.integrations.adr_numbers import Series
from bot.integrations.git.mirror import Heads, Mirror
from bot.integrations.project import Integrations
from bot.settings import Settings
from bot.store import pages, privacy, records
from bot.store.tables import PageRow, ProposalRow

MOST_NAMED = 4


def archive_of(integrations: Integrations, channel: str, private: bool) -> "OwnArchive | TeamArchive":
    if private:
        return OwnArchive(integrations, channel)
    name = integrations.project.publish_to
    return TeamArchive(integrations, name) if name else OwnArchive(integrations)


def folder_key(settings: Settings, channel: str, private: bool) -> str:
    """The path, within the data folder, of the repository for a channel's records."""
    projects = settings.config.projects
    name = next((name for name in projects if channel in projects[name].channels), None)
    if not name or (private and len(projects[name].channels) > 1):
        name = f"channel-{channel}"
    safe = re.sub(r"[^\w-]", "-", name)[:60]
    return f"records/{safe if safe == name else f'{safe}-{short_hash(name)[:6]}'}"


class _Archive:
    repository: str | None
    private_to: str | None = None

    def __init__(self, integrations: Integrations, key: str, folder: str) -> None:
        assert integrations.database
        self.integrations, self.database, self.key, self._folder = (
            integrations,
            integrations.database,
            key,
            folder,
        )

    @property
    def instead_of(self) -> str | None:
        return self.integrations.project.publish_to if self.private_to else None

    def channels(self, session: Session) -> tuple[str, ...]:
        """Those whose records belong in it."""
        if self.private_to:
            return (self.private_to,)
        private = privacy.private_channels(session)
        return tuple(one for one in self.integrations.project.channels if one not in private)

    def rows(self, run: int) -> Sequence[PageRow]:
        with self.database.read() as session:
            return pages.of_run(session, self.key, run)

    def written(self, run: int) -> dict[str, str]:
        return {row.name: row.sent_as for row in self.rows(run) if row.sent_as}

    def path_of(self, entry: Entry[Record]) -> str | None:
        with self.database.read() as session:
            row = session.get(PageRow, (self.key, entry.id))
        return row.path if row else None if isinstance(entry.record, Adr) else self._usual_path(entry)

    def _usual_path(self, entry: Entry[Record]) -> str:
        return posixpath.join(self._folder, path_of(entry))

    def _reserve(
        self, entries: Sequence[Entry[Record]], paths: dict[str, str], series: Series | None
    ) -> dict[str, str]:
        """`paths` are those that are settled. An ADR with none takes the next number in the series."""
        with self.database.write() as session:
            rows = [self._row(session, entry, paths.get(entry.id), series) for entry in entries]
        return {row.name: row.path for row in rows}

    def _row(
        self, session: Session, entry: Entry[Record], path: str | None, series: Series | None
    ) -> PageRow:
        row = session.get(PageRow, (self.key, entry.id))
        if not row:
            row = PageRow(archive=self.key, name=entry.id, run_id=entry.origin.run)
            if self.private_to and (earlier := pages.numbered(session, entry.id, free_in=self.key)):
                row.number, path = earlier.number, earlier.path  # It keeps the number that people know.
        if path is None and isinstance(entry.record, Adr):
            assert series
            row.number = 1 + max(
                series.last, pages.highest_number(session, self.key, self.integrations.project.channels)
            )
            path = series.path(row.number, entry.record.title)
        row.path = path or self._usual_path(entry)
        session.add(row)
        if row.number is not None:
            records.place(session, entry.id, f"ADR-{row.number:04}", None)
        return row

    def _series(self, repository: str, merged: Sequence[str]) -> Series:
        """With the ADRs that are still to be merged."""
        own = Series.among(merged)
        return Series.among(
            [*merged, *self.integrations.forge(repository).proposed_paths()],
            own.folder if own.paths else None,
        )


class OwnArchive(_Archive):
    """One in the data folder: the project's, or else that of a private channel."""

    repository = None

    def __init__(self, integrations: Integrations, private_to: str | None = None) -> None:
        self.private_to, channel = private_to, private_to or integrations.project.channels[0]
        super().__init__(integrations, folder_key(integrations.settings, channel, bool(private_to)), "")

    def place(self, entries: Sequence[Entry[Record]]) -> dict[str, str]:
        adrs = {one.id: self.path_of(one) for one in entries if isinstance(one.record, Adr)}
        numbered = {name: path for name, path in adrs.items() if path}
        return self._reserve(entries, numbered, self._longest_series() if numbered != adrs else None)

    def compare(self, run: int, files: Sequence[File]) -> None:
        return None

    def _longest_series(self) -> Series:
        repositories = {
            name: self.integrations.repository(name) for name in self.integrations.project.repositories
        }
        found = (self._series(name, one.files(one.latest().commit)) for name, one in repositories.items())
        return max(found, key=lambda series: series.last, default=Series.among(()))


class TeamArchive(_Archive):
    """One of the project's repositories, as its default branch was when this first looked."""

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
        return self.mirror.entries(self.base.commit)

    @cached_property
    def numbers(self) -> set[int]:
        """Those of the ADRs on the default branch."""
        return set(Series.among(self.tree).paths)

    def merged(self, rows: Sequence[PageRow]) -> dict[str, Copy]:
        return file_states.copies(self.mirror, self.tree, rows)

    def place(self, entries: Sequence[Entry[Record]]) -> dict[str, str]:
        rows = {row.name: row for entry in entries[:1] for row in self.rows(entry.origin.run)}
        self._require_room([entry for entry in entries if entry.id not in rows])
        paths = {name: copy.path for name, copy in self.merged(list(rows.values())).items()}
        # One that has been on the default branch keeps its number, wherever people have since put it.
        kept = (row for row in rows.values() if row.number and (row.stamp or row.number not in self.numbers))
        paths = {row.name: row.path for row in kept} | paths
        unnumbered = any(isinstance(one.record, Adr) and one.id not in paths for one in entries)
        return self._reserve(
            entries, paths, self._series(self.repository, list(self.tree)) if unnumbered else None
        )

    def compare(self, run: int, files: Sequence[File]) -> Comparison:
        rows = self.rows(run)
        with self.database.read() as session:
            proposal = session.get(ProposalRow, (self.key, run))
        unmerged = proposal.branch if proposal and proposal.state != "merged" else ""
        to_merge, troubles = [], [self._unread(row) for row in rows if row.trouble]
        for wish in file_states.wishes(rows, files, self.merged(rows)):
            if wish.difference and (wish.new or wish.row.offered_on == unmerged):
                to_merge.append(wish.difference)
            elif wish.difference:
                troubles.append(self._overruled(wish))
        return Comparison(commit=self.base.commit, to_merge=tuple(to_merge), troubles=tuple(troubles))

    def _unread(self, row: PageRow) -> str:
        cause = f"{row.path} on {self.base.branch} was not taken in, as {row.trouble}."
        return f"{cause} {row.name} is unchanged, and the file is left alone until that is put right."

    def _overruled(self, wish: Wish) -> str:
        name, where = wish.row.name, f"{wish.path} on {self.base.branch}"
        if wish.gist == file_states.GONE:
            return f"{name} no longer stands, but {where} says that it does. Change or delete that file."
        if wish.path not in self.tree:
            return f"There is no {where}, but {name} is still on record. To drop it, withdraw it here."
        return f"{where} differs from {name} in its status, quotes or links, which can't be changed in git."

    def _require_room(self, entries: Sequence[Entry[Record]]) -> None:
        """Ids start again with a new database, and the files of an earlier one are not ours to replace."""
        usual = {self._usual_path(one): one for one in entries if not isinstance(one.record, Adr)}
        for copy in file_states.read(self.mirror, self.tree, usual.keys() & self.tree.keys()).values():
            if not copy.page or copy.page.revision != usual[copy.path].ref.hash:
                raise Failure(
                    f"{self.repository} already has a {copy.path}, which is not this record's. "
                    "Move that file, or set another records_folder in countersign.toml."
                )


def commit_message(differences: Sequence[Difference], files: Sequence[File]) -> str:
    """It names records and people, and has none of the meeting's words."""
    approvers = {file.id: file.approver for file in files if not file.held}
    ordered = sorted(differences, key=lambda one: (one.verb, one.id))
    groups = groupby(ordered, key=lambda one: one.verb)
    subject = "; ".join(f"{verb} {', '.join(one.id for one in group)}" for verb, group in groups)
    if not 0 < len(ordered) <= MOST_NAMED:
        subject = f"record {len(ordered)} changes" if ordered else "take back what no longer stands"
    lines = (
        f"{one.verb.title()} {one.id}"
        + (f", approved by {unlinked(by)}" if (by := approvers.get(one.id)) else "")
        for one in ordered
    )
    return "\n".join((subject[0].upper() + subject[1:], "", *lines))
