"""What a project has on record, as far as one channel may see it."""

import datetime as dt
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Generic, Literal, Protocol, TypeVar

from agents.records import Mention, Note, R_co, Record, Ref, Relation, Weight

R = TypeVar("R", bound=Record)
N = TypeVar("N", bound=Note)

REPLACING = ("revises", "supersedes")
IN_GIT = "git:"
"""The prefix for the name of someone who acted by merging a change, where others have a Slack id."""
AT_TERMINAL = "terminal:"


def named_outside_slack(actor: str) -> str | None:
    """Return what to call someone who acted in git or at the command line. None for someone in Slack."""
    if actor.startswith(AT_TERMINAL):
        return f"{actor.removeprefix(AT_TERMINAL)} (at the command line)"
    return f"{actor.removeprefix(IN_GIT)} (in git)" if actor.startswith(IN_GIT) else None


@dataclass(frozen=True)
class Link:
    """A relation between two records. It reads as a sentence: REQ-020 supersedes REQ-003."""

    source: str
    relation: Relation | Literal["built on"]
    target: str


@dataclass(frozen=True)
class Origin:
    """The meeting, thread or task that a record came of."""

    id: str
    title: str
    date: dt.date
    run: int
    channel: str | None = None
    """Its channel, or None for a record that is only a file."""
    forgotten: bool = False


@dataclass(frozen=True)
class Approval:
    by: str
    """The approver's id, which `Memory.name_of` turns into a name."""
    at: float
    revised: bool = False
    """Whether an earlier revision had been approved."""


@dataclass(frozen=True)
class Provenance:
    """Who drafted it. Plain code has no prompt or model, and what a person added has no agent."""

    agent: str | None = None
    prompt: str | None = None
    model: str | None = None
    offline: bool = False
    editor: str | None = None


@dataclass(frozen=True)
class Placed:
    """Where a record went outside, and how it was last seen there."""

    key: str
    """Its name there, such as TASK-12, acme/api#7 or ADR-0004."""
    url: str | None = None
    status: str | None = None
    done: bool = False


REVERTED, ELSEWHERE = "reverted", "merged into another branch"
"""The statuses of a pull request that has been merged, but whose work does not count as merged."""


@dataclass(frozen=True)
class PullState:
    """How a pull request stands. It has none of its words, so it may be shown wherever its record is."""

    key: str
    url: str | None
    """None for a branch in a local repository."""
    status: str | None
    """Open, draft, merged, closed, `REVERTED` or `ELSEWHERE`. One of the bot's own has none until it ends."""
    ended_at: float | None = None
    ours: bool = False
    """Whether the bot opened it."""
    stale: bool = False
    """Whether it is work on an earlier wording."""

    @property
    def merged(self) -> bool:
        return self.status == "merged"

    @property
    def open(self) -> bool:
        return self.status not in ("merged", "closed", REVERTED, ELSEWHERE)


@dataclass(frozen=True)
class Entry(Generic[R_co]):
    """A stored record with its state and links. An approved one is given as approved, without later edits."""

    ref: Ref
    record: R_co
    state: Literal["given", "draft", "rejected", "approved", "withdrawn"]
    origin: Origin
    approval: Approval | None = None
    notes: tuple[Note, ...] = ()
    """The notes that its approver was shown."""
    provenance: Provenance = Provenance()
    links: tuple[Link, ...] = ()
    """The links from it and to it. The other end may be one that this channel cannot see."""
    placed: Placed | None = None
    stale: str | None = None
    """What it was built on that has since been withdrawn, revised or replaced."""
    edited: bool = False
    """Whether a later revision waits for approval."""
    stands_for: tuple[str, ...] = ()
    """The ids of the records that repeat it, and of any withdrawn record whose place it has taken."""
    done_on: dt.date | None = None
    """The day on which Done was pressed, if that made this record."""
    weight: Weight = "key"
    """Its weight after its checks, and after any person's change."""
    pulls: tuple[PullState, ...] = ()
    """People's pull requests that name it or its issue. A linked issue brings the bot's own too."""

    @property
    def id(self) -> str:
        return self.ref.id

    @property
    def date(self) -> dt.date:
        """When it was said, or when Done was pressed."""
        return self.done_on or self.origin.date

    def targets(self, *relations: str) -> list[str]:
        return [one.target for one in self.links if one.source == self.id and one.relation in relations]

    def sources(self, *relations: str) -> list[str]:
        return [one.source for one in self.links if one.target == self.id and one.relation in relations]

    @property
    def current(self) -> bool:
        """Whether it has not been replaced, and is not only a repeat."""
        return not (self.sources(*REPLACING) or self.targets("repeats"))

    @property
    def closed(self) -> bool:
        return bool(self.sources("closes"))

    def note(self, kind: type[N]) -> N | None:
        return next((note for note in self.notes if isinstance(note, kind)), None)

    def mention(self, relation: Relation) -> Mention:
        return Mention(relation=relation, ref=self.ref, text=self.record.card().text, held=self.date)


class Memory(Protocol):
    """The records that a channel may see. Lists are in the order of their meetings' dates."""

    def approved(self, *kinds: type[R]) -> Sequence[Entry[R]]:
        """Return the project's approved records, with those that have been replaced or closed."""

    def pending(self, *kinds: type[R]) -> Sequence[Entry[R]]:
        """Return the undecided cards of this channel's other meetings.

        Minor ones are left out: they may stay undecided for ever, and would pile up in every comparison.

        It waits for earlier meetings to be drafted. A later meeting's are left out if its own checks are
        going to see this one.
        """

    def in_force(self, approved: Sequence[type[R]], pending: Sequence[type[R]]) -> Sequence[Entry[R]]:
        """Return other runs' approved and pending records of these kinds, unless replaced or closed."""

    def in_force_near(
        self, texts: Sequence[str], limit: int, approved: Sequence[type[R]], pending: Sequence[type[R]]
    ) -> Sequence[Entry[R]]:
        """Return a few of those, which include the `nearest` to each text. May raise Failure."""

    def imported_near(self, texts: Sequence[str], limit: int, kinds: Sequence[type[R]]) -> Sequence[Entry[R]]:
        """Return a few main points of this channel's imported meetings, with the `nearest` to each text.

        Nobody has reviewed them. May raise Failure.
        """

    def unrejected(self, kind: type[R], among: Sequence[Origin]) -> Sequence[Entry[R]]:
        """Return these meetings' approved records and, where the meeting is this channel's, its undecided
        ones.
        """

    def take_turn(self, agent: str) -> None:
        """Wait for that agent's steps that were queued before this run's, so that of any two, one sees the
        other.
        """

    def of_run(self, run: int) -> Sequence[Entry[Record]]:
        """Return a run's records, its subject first.

        Notes, checks, and what was set aside or redone are left out.
        """

    def entry(self, id: str) -> Entry[Record] | None: ...

    def drawing_on(self, id: str, kind: type[R]) -> Sequence[Entry[R]]:
        """Return the records that name this one in `draws_on`, except those from a trial of one agent."""

    def is_own(self, origin: Origin) -> bool:
        """Return whether it was in this channel."""

    def placed(self, *kinds: type[R]) -> Sequence[Entry[R]]:
        """Return the records that went outside, whatever has become of them since."""

    def placed_as(self, key: str) -> Sequence[Entry[Record]]:
        """Return the records behind a key such as TASK-12, in any case, oldest first."""

    def nearest(
        self, texts: Sequence[str], among: Sequence[Entry[R]], limit: int
    ) -> Sequence[Sequence[tuple[Entry[R], float]]]:
        """Return the entries that are closest in meaning to each text, with their cosine similarity.

        May raise Failure.
        """

    def name_of(self, user: str) -> str: ...
