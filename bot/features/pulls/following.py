"""Keeps a copy of the pull requests of every hosted repository, by asking only for what has changed."""

import time
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import asdict, dataclass, replace

from sqlalchemy import delete, func, select, union, update
from sqlalchemy.orm import Session

from agents.interfaces.activity import DAY
from agents.records import short_hash
from bot.engine.core import Engine
from bot.features.pulls.repository import MAX_DESCRIPTION, details_of, is_ours
from bot.features.pulls.reverts import reverted_by
from bot.features.pulls.subjects import is_hotfix, shipped_for, subjects_of
from bot.integrations.forge import HostedForge, PullDetails
from bot.repeat import logging_failure
from bot.settings import Project
from bot.store.database import batches
from bot.store.tables import AuthorRow, FollowedRow, PlaceRow, PullNameRow, RecordRow, RunRow, TeamPullRow

LOOK_BACK = 90 * DAY
"""The first poll reads what is open, and what has changed in this time or since the first run."""
OVERLAP = 60
"""Seconds that are read again, as a listing may lag."""
IN_A_WRITE = 50
"""Few, as every other writer waits meanwhile."""


def follow_all(engine: Engine) -> None:
    projects = defaultdict(list)
    for project in engine.settings.config.projects.values():
        for hosted in project.hosted_repositories:
            projects[hosted.lower()].append(project)
    _drop_others(engine, list(projects))
    for repo, sharing in projects.items():
        with logging_failure(f"the pull requests of {repo}"):
            name = sharing[0].repository_hosted_as(repo)
            forge = engine.integrations(sharing[0].channels[0]).hosted_forge(name) if name else None
            if forge and not engine.winding_down:
                _Follower(engine, repo, sharing, forge).catch_up()


def _drop_others(engine: Engine, keep: Collection[str]) -> None:
    with engine.database.read() as session:
        dropped = session.scalars(select(FollowedRow.repo).where(FollowedRow.repo.not_in(keep))).all()
    for repo in dropped:
        with engine.database.write() as session:
            for table in (TeamPullRow, AuthorRow, FollowedRow):
                session.execute(delete(table).filter_by(repo=repo))


@dataclass(frozen=True)
class _Follower:
    engine: Engine
    repo: str
    projects: Sequence[Project]
    """Those that have the repository."""
    forge: HostedForge

    def catch_up(self) -> None:
        """With nothing new, this is one conditional request, and writes nothing."""
        homes = short_hash([[one.tracker_key, *one.hosted_repositories] for one in self.projects])
        with self.engine.database.read() as session:
            cursor = session.get(FollowedRow, self.repo)
        if cursor and cursor.homes == homes:
            listed = self.forge.changed_pulls(cursor.read_to - OVERLAP)
            if not (pulls := self._not_stored(listed)):
                return
            news_since = cursor.read_to - OVERLAP
        else:
            # The changes come second, so that they hold whatever happens between the two listings.
            still_open = self.forge.open_pulls()
            listed = self.forge.changed_pulls(self._beginning())
            pulls, news_since = (
                list({one.number: one for one in (*still_open, *listed)}.values()),
                time.time(),
            )
        read_to = max((one.updated_at for one in listed), default=time.time() - LOOK_BACK)
        self._note_authors(pulls)
        # Oldest first, so that a revert finds what it undoes.
        for some in batches(sorted(pulls, key=lambda one: one.number), IN_A_WRITE):
            with self.engine.database.read() as session:
                names = [
                    subjects_of(one, self.repo, self.projects) | shipped_for(session, one) for one in some
                ]
            with self.engine.database.write() as session:
                for pull, its_names in zip(some, names, strict=True):
                    changed = self._store(session, pull, its_names, news_since)
                    _renew_reports(session, changed | self._undo(session, pull))
        with self.engine.database.write() as session:
            session.merge(FollowedRow(repo=self.repo, read_to=read_to, homes=homes))

    def _beginning(self) -> float:
        channels = [channel for project in self.projects for channel in project.channels]
        with self.engine.database.read() as session:
            first = session.scalar(select(func.min(RunRow.started_at)).where(RunRow.channel.in_(channels)))
        return min(time.time() - LOOK_BACK, first or time.time())

    def _not_stored(self, listed: Sequence[PullDetails]) -> list[PullDetails]:
        with self.engine.database.read() as session:
            rows = (session.get(TeamPullRow, (self.repo, pull.number)) for pull in listed)
            stored = {row.number: details_of(row) for row in rows if row}
        return [
            pull
            for pull in listed
            if not (known := stored.get(pull.number))
            or (known != _kept(pull) and known.updated_at <= pull.updated_at)
        ]

    def _note_authors(self, pulls: Sequence[PullDetails]) -> None:
        """Store the authors' full names. A stranger's is left out, as anyone can take a colleague's name."""
        logins = {one.author for one in pulls if not (one.stranger or one.by_bot or is_ours(one))}
        rows = [
            AuthorRow(repo=self.repo, login=one, name=self.forge.full_name(one)) for one in sorted(logins)
        ]
        with self.engine.database.write() as session:
            for row in rows:
                session.merge(row)

    def _store(self, session: Session, pull: PullDetails, names: set[str], news_since: float) -> set[str]:
        """Store a pull request, and return the names for which that changes something.

        What happened before `news_since` keeps its own time, so that no digest tells of it as new.
        """
        before, happened = session.get(TeamPullRow, (self.repo, pull.number)), pull.ended_at or pull.opened_at
        if before:
            moved_at = before.moved_at if before.state == pull.state else time.time()
        else:
            moved_at = time.time() if happened > news_since else happened
        moved = not before or (before.state, before.draft) != (pull.state, pull.draft)
        key = f"{self.forge.name}#{pull.number}"
        fields = asdict(_kept(pull)) | {"hotfix": is_hotfix(session, pull)}
        session.merge(TeamPullRow(**fields, repo=self.repo, key=key, ours=is_ours(pull), moved_at=moved_at))
        its = {"repo": self.repo, "number": pull.number}
        session.flush()
        had = set(session.scalars(delete(PullNameRow).filter_by(**its).returning(PullNameRow.name)))
        session.add_all(PullNameRow(**its, name=name) for name in names)
        return had | names | {key.lower()} if moved else had ^ names

    def _undo(self, session: Session, pull: PullDetails) -> set[str]:
        """Mark those that a merged one reverts, and return the names for which that changes something."""
        changed: set[str] = set()
        for row in reverted_by(session, pull, self.repo) if pull.state == "merged" else ():
            if not row.reverted:
                row.reverted, row.examined, row.moved_at = True, False, max(row.moved_at, pull.ended_at or 0)
                names = select(PullNameRow.name).filter_by(repo=row.repo, number=row.number)
                changed |= {row.key.lower(), *session.scalars(names)}
        return changed


def _kept(pull: PullDetails) -> PullDetails:
    """Return the pull request with only the words that are stored."""
    if is_ours(pull):
        return replace(pull, title="", description="", branch="")
    return replace(pull, description=pull.description[:MAX_DESCRIPTION] if pull.state == "open" else "")


def _renew_reports(session: Session, names: Collection[str]) -> None:
    """Mark the runs of the named records as changed, which is how the reports know what to work out again."""
    for some in batches(sorted(names)):
        named = union(
            select(RecordRow.run_id).where(RecordRow.name.in_([name.upper() for name in some])),
            select(RecordRow.run_id).join(PlaceRow).where(PlaceRow.lookup.in_(some)),
        )
        session.execute(update(RunRow).where(RunRow.id.in_(named)).values(version=RunRow.version + 1))
