"""A repository whose pull requests are reviewed, with what is stored about them."""

import time
from dataclasses import dataclass, fields
from typing import Self

from sqlalchemy import ColumnElement, exists, func, select

from agents.code.diffs import Base
from agents.interfaces.activity import DAY
from agents.records import short_hash
from agents.records.pull import Pull, names_in
from bot.engine.core import Engine
from bot.engine.run import WORKING
from bot.integrations.forge import OUR_BRANCHES, HostedForge, PullDetails
from bot.queries.named_issues import project_keys
from bot.settings import Project
from bot.store.tables import FollowedRow, PullRow, RunRow, StepRow, TeamPullRow

OWN_BRANCHES = (OUR_BRANCHES, "countersign-inbox/")
MAX_REVIEWS_AT_ONCE = 3
"""In one repository. Later polls start the rest."""
MAX_OUTSIDERS_A_DAY = 10
"""New threads in one repository that wait for someone to press Start."""
MAX_DESCRIPTION = 12_000


def is_ours(pull: PullDetails) -> bool:
    """Return whether the bot opened it.

    The author is no sign, as the token may be a person's. Only those who may push can make such a branch.
    """
    return not pull.fork and pull.branch.startswith(OWN_BRANCHES)


def details_of(row: TeamPullRow) -> PullDetails:
    return PullDetails(**{field.name: getattr(row, field.name) for field in fields(PullDetails)})


@dataclass(frozen=True)
class WatchedRepository:
    engine: Engine
    project: Project
    name: str
    """Its name in countersign.toml."""
    forge: HostedForge

    @classmethod
    def of(cls, engine: Engine, project: Project, name: str) -> Self:
        forge = engine.integrations(project.channels[0]).hosted_forge(name)
        assert forge
        return cls(engine, project, name, forge)

    @property
    def key(self) -> str:
        """Its name in the database: acme/api, in lower case."""
        return self.forge.name.lower()

    @property
    def _its_rows(self) -> ColumnElement[bool]:
        return (PullRow.repo == self.key) & PullRow.channel.in_(self.project.channels)

    def is_followed(self) -> bool:
        """Return whether the poll has read all its open pull requests at least once."""
        with self.engine.database.read() as session:
            return session.get(FollowedRow, self.key) is not None

    def open_pulls(self) -> list[PullDetails]:
        """Return people's open pull requests, oldest first, as the poll has last seen them."""
        query = select(TeamPullRow).filter_by(repo=self.key, state="open", ours=False)
        with self.engine.database.read() as session:
            return sorted(map(details_of, session.scalars(query)), key=lambda pull: pull.number)

    def open_rows(self) -> dict[int, PullRow]:
        """Return the rows of the pull requests that were open when last seen, by number."""
        query = select(PullRow).where(self._its_rows).filter_by(open=True)
        with self.engine.database.read() as session:
            return {row.number: row for row in session.scalars(query)}

    def row(self, number: int) -> PullRow | None:
        with self.engine.database.read() as session:
            return session.scalar(select(PullRow).where(self._its_rows).filter_by(number=number))

    def new_row(self, pull: PullDetails) -> PullRow:
        """Return a row for the pull request as it now is. Merging it replaces any earlier one."""
        earlier = self.row(pull.number)
        channel = earlier.channel if earlier else self.project.channels[0]
        return PullRow(channel=channel, repo=self.key, number=pull.number, gist=self.gist(pull), open=True)

    def gist(self, pull: PullDetails) -> str:
        """Hash what a review depends on. A new title or description counts only if it names a new ticket."""
        names = names_in(pull.title, pull.branch, pull.description[:MAX_DESCRIPTION])
        return short_hash([pull.head, pull.into, sorted(project_keys(self.project, names, self.name))])

    def subject(self, pull: PullDetails) -> Pull:
        """Return the record from which a review of the pull request starts."""
        return Pull(
            repository=self.name,
            number=pull.number,
            url=pull.url,
            title=pull.title,
            description=pull.description[:MAX_DESCRIPTION],
            author=pull.author,
            base=Base(branch=pull.into, commit=self.forge.merge_base(pull.into, pull.head)),
            head=pull.head,
            branch=pull.branch,
            from_outside=pull.fork or pull.stranger,
        )

    def has_room(self, except_run: int = 0) -> bool:
        """Return whether so few reviews are under way that another may start."""
        open_runs = select(PullRow.run_id).where(self._its_rows).filter_by(open=True)
        working = select(func.count(StepRow.run_id.distinct())).where(
            StepRow.state.in_(WORKING),
            StepRow.agent.is_not(None),
            StepRow.run_id.in_(open_runs),
            StepRow.run_id != except_run,
        )
        with self.engine.database.read() as session:
            return session.scalars(working).one() < MAX_REVIEWS_AT_ONCE

    def has_room_for_outsider(self) -> bool:
        """Return whether another thread may be posted today for a pull request from outside the team."""
        waiting = select(func.count(RunRow.id)).where(
            RunRow.started_at > time.time() - DAY,
            exists().where(PullRow.run_id == RunRow.id, self._its_rows),
            ~exists().where(StepRow.run_id == RunRow.id, StepRow.starts > 0),
        )
        with self.engine.database.read() as session:
            return session.scalars(waiting).one() < MAX_OUTSIDERS_A_DAY
