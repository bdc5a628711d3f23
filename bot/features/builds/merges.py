"""Reads each merged pull request once, for the records that it was built on and for their tests."""

import logging
import time
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from sqlalchemy import delete, select, update
from sqlalchemy.orm import Session

from agents.code.diffs import FileDiff
from agents.code.followed_tests import Fate, NamedTest, follow_tests
from agents.code.weakening import parse_tests
from bot.engine.core import Engine
from bot.features.builds.basis import built_on
from bot.integrations.git.mirror import Mirror
from bot.integrations.project import Integrations
from bot.repeat import logging_failure
from bot.settings import Project
from bot.store.database import batches
from bot.store.links import LinkGraph
from bot.store.tables import Basis, BuildRow, BuiltFileRow, LinkedTestRow, TeamPullRow

log = logging.getLogger(__name__)

POLL_SECONDS = 5
"""After this long on one repository, a poll leaves its other merges to the next."""
MOST_FILES = 200
"""A pull request that changes more says little about where a record was built."""


def poll_merges(engine: Engine) -> None:
    for project in engine.settings.config.projects.values():
        for name in project.repositories:
            with logging_failure(f"the merges in {name}"):
                merges = Merges(engine, engine.integrations(project.channels[0]), name)
                stop = time.monotonic() + POLL_SECONDS
                for pull in merges.unexamined():
                    if engine.winding_down or time.monotonic() > stop:
                        break
                    merges.examine(pull)


@dataclass
class Merges:
    engine: Engine
    integrations: Integrations
    name: str
    """The repository's name in the project."""

    @property
    def repo(self) -> str:
        """Its name in the database, which is empty for a local folder."""
        return (self.integrations.source(self.name).hosted_as or "").lower()

    def unexamined(self) -> Iterator[TeamPullRow]:
        """Yield them in the order of their merging, as one may rename what another has added."""
        query = select(TeamPullRow).filter_by(repo=self.repo, state="merged", examined=False)
        while self.repo:
            with self.engine.database.read() as session:
                pull = session.scalar(query.order_by(TeamPullRow.ended_at, TeamPullRow.number).limit(1))
            if not pull:
                return
            yield pull

    def examine(self, pull: TeamPullRow) -> None:
        stands = pull.status == "merged"
        with self.engine.database.read() as session:
            any_test = session.scalar(select(LinkedTestRow.id).filter_by(repo=self.repo).limit(1))
            matters = stands and bool(any_test or built_on(session, pull, self._projects))
        diff = self._diff(pull) if matters else []
        tests = follow_tests(parse_tests(diff))
        with self.engine.database.write() as session:
            stored = session.get_one(TeamPullRow, (pull.repo, pull.number))
            if stored.examined or stored.status != pull.status:
                return  # A review or another worker was first, or it has been reverted meanwhile.
            stored.examined = True
            if pull.into_default:  # A hotfix moves no test on the default branch.
                _move_tests(session, pull, tests.fates)
            records = built_on(session, pull, self._projects)
            if stands:
                paths = [file.path for file in diff if file.after is not None]
                _link(session, pull, records, paths, tests.written)
            elif pull.reverted:
                _unlink(session, pull)
            showing = _runs_showing(session, records)
        for run_id in showing:
            with self.engine.change(run_id):
                pass  # This has its thread drawn again.

    @cached_property
    def _projects(self) -> list[Project]:
        """Every project that has the repository."""
        return [
            one
            for one in self.engine.settings.config.projects.values()
            if one.repository_hosted_as(self.repo)
        ]

    @cached_property
    def _mirror(self) -> Mirror:
        return self.integrations.repository(self.name).mirror

    def _diff(self, pull: TeamPullRow) -> Sequence[FileDiff]:
        merge = pull.merge_commit
        if not (start := merge and self._mirror.start_of_merged(pull.number, pull.head, pull.into, merge)):
            log.warning("The commits of %s are gone, so its tests are not linked", pull.key)
            return []
        return self._mirror.diff(start, pull.head)


def _link(
    session: Session,
    pull: TeamPullRow,
    records: Mapping[str, Basis],
    paths: Sequence[str],
    tests: Sequence[NamedTest],
) -> None:
    for record, basis in records.items():
        its = {"record": record, "repo": pull.repo}
        if session.get(BuildRow, (record, pull.repo, pull.number)):
            continue  # The repository was taken out of the configuration, and put back.
        session.add(BuildRow(**its, number=pull.number, basis=basis))
        known = set(session.scalars(select(BuiltFileRow.path).filter_by(**its)))
        if len(paths) <= MOST_FILES:
            session.add_all(BuiltFileRow(**its, path=path) for path in paths if path not in known)
        session.add_all(LinkedTestRow(**its, number=pull.number, **one._asdict()) for one in tests)


def _unlink(session: Session, pull: TeamPullRow) -> None:
    """Take back what was stored of a merge that has been reverted. The tests that it deleted guard again."""
    for table in (BuildRow, LinkedTestRow):
        session.execute(delete(table).filter_by(repo=pull.repo, number=pull.number))
    deleted = update(LinkedTestRow).filter_by(repo=pull.repo, removed_by=pull.number)
    session.execute(deleted.values(removed_by=None))


def _runs_showing(session: Session, records: Collection[str]) -> set[int]:
    """Return the runs whose threads say what was built on these records: theirs, and their successors'."""
    graph = LinkGraph(session)
    rows = (graph.row(name) for record in records for name in (record, graph.successor(record)))
    return {row.run_id for row in rows if row}


def _move_tests(session: Session, pull: TeamPullRow, fates: Mapping[NamedTest, Fate]) -> None:
    moved = {test: fate.now for test, fate in fates.items() if fate.now != test}
    query = select(LinkedTestRow).filter_by(repo=pull.repo, removed_by=None)
    paths = batches(sorted({test.path for test in moved}))
    for row in [row for some in paths for row in session.scalars(query.where(LinkedTestRow.path.in_(some)))]:
        test = NamedTest(row.path, row.name)
        if now := moved.get(test, test):
            row.path, row.name = now
        else:
            row.removed_by = pull.number
