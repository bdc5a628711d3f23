"""Every table. Times are seconds since the epoch; users and channels are Slack ids."""

import datetime as dt
import time
from typing import Annotated, Any, ClassVar, Literal, cast

from sqlalchemy import JSON, BigInteger, Double, ForeignKey, Index, MetaData, String, UniqueConstraint
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column, relationship

from agents.memory import Link

RunState = Literal["active", "waiting", "cancelled", "forgotten"]
StepState = Literal[
    "queued",
    "running",
    "paused",
    "done",
    "idle",
    "declined",
    "skipped",
    "failed",
    "asking",
    "held",
    "waived",
    "unsure",
    "replaced",
]
RecordState = Literal["given", "checking", "aside", "open", "approved", "rejected", "retired"]
Verdict = Literal["approved", "rejected", "reopened"]
TurnState = Literal["due", "answered", "skipped", "away", "missing"]

Id = Annotated[int, mapped_column(primary_key=True)]
Now = Annotated[float, mapped_column(default=time.time)]
RunId = Annotated[int, mapped_column(ForeignKey("runs.id"), index=True)]
RecordId = Annotated[int, mapped_column(ForeignKey("records.id", ondelete="CASCADE"), index=True)]
RecordName = Annotated[str, mapped_column(ForeignKey("records.name", ondelete="CASCADE"), primary_key=True)]

UNASKED = "countersign"
"""Who started a run that no person asked for."""

# Buttons carry row ids, so the id of an erased row must never be given to another.
NEVER_REUSE_IDS = {"sqlite_autoincrement": True}


class Row(DeclarativeBase):
    metadata = MetaData(
        naming_convention={
            "ix": "ix_%(table_name)s_%(column_0_N_name)s",
            "uq": "uq_%(table_name)s_%(column_0_N_name)s",
            "fk": "fk_%(table_name)s_%(column_0_name)s",
            "pk": "pk_%(table_name)s",
        }
    )
    type_annotation_map: ClassVar[dict[Any, Any]] = {
        float: Double,
        dict[str, Any]: JSON,
        list[int]: JSON,
        list[str]: JSON,
        **dict.fromkeys((RunState, StepState, RecordState, Verdict, TurnState), String),
    }


class RunRow(Row):
    """What one upload or command set off."""

    __tablename__ = "runs"
    __table_args__ = (UniqueConstraint("channel", "content"), NEVER_REUSE_IDS)

    id: Mapped[Id]
    origin: Mapped[str | None] = mapped_column(unique=True)
    """The delivery that started it, so that a second copy starts nothing."""
    channel: Mapped[str]
    thread: Mapped[str | None]
    """None if the run's own status message heads its thread."""
    file: Mapped[str | None] = mapped_column(index=True)
    content: Mapped[str | None]
    """A hash of the uploaded words, or of the task while it is under way."""
    started_by: Mapped[str]
    started_at: Mapped[Now]
    held: Mapped[dt.date]
    """The day of its meeting, or else the day it began. Records replace one another in this order."""
    occasion: Mapped[bool] = mapped_column(default=False)
    """A digest, an answer or the like, which nobody counts as a meeting."""
    state: Mapped[RunState]
    stopped_by: Mapped[str | None]
    budget_from: Mapped[float] = mapped_column(default=0)
    """Dollars spent when a person last pressed Continue."""
    version: Mapped[int] = mapped_column(default=0)
    undrawn: Mapped[bool] = mapped_column(default=True, index=True)

    @property
    def by_a_person(self) -> bool:
        return self.started_by != UNASKED


class TranscriptRow(Row):
    __tablename__ = "transcripts"

    run_id: Mapped[int] = mapped_column(ForeignKey("runs.id"), primary_key=True)
    body: Mapped[str]


class LegRow(Row):
    """One trigger's route, walked for one subject. A run has a leg for its start, and one per approval."""

    __tablename__ = "legs"
    __table_args__ = (UniqueConstraint("subject", "trigger"), NEVER_REUSE_IDS)

    id: Mapped[Id]
    run_id: Mapped[RunId]
    trigger: Mapped[str]
    subject: Mapped[str]
    subject_hash: Mapped[str]
    finished: Mapped[bool] = mapped_column(default=False)
    """Agents that a later release adds to the route leave a finished leg alone."""


class StepRow(Row):
    """One attempt. Steps are matched to their route by name, so a route may change while runs are open."""

    __tablename__ = "steps"
    __table_args__ = (UniqueConstraint("leg_id", "name", "attempt"), NEVER_REUSE_IDS)

    id: Mapped[Id]
    run_id: Mapped[RunId]
    leg_id: Mapped[int] = mapped_column(ForeignKey("legs.id"))
    name: Mapped[str]
    attempt: Mapped[int]
    position: Mapped[int]
    agent: Mapped[str | None]
    """None for an outside write."""
    task: Mapped[int | None]
    fixes: Mapped[list[str]]
    """The steps whose blockers this one deals with."""
    state: Mapped[StepState] = mapped_column(index=True)
    says: Mapped[str | None]
    """Why it stopped, the question it asks, or the receipt of its write."""
    asked_by: Mapped[str | None]
    remark: Mapped[str | None]
    question: Mapped[str | None]
    """What the remark answers."""
    afresh: Mapped[bool]
    """Reuse no saved reply; for a write, send although an earlier attempt may have arrived."""
    starts: Mapped[int] = mapped_column(default=0)
    prompt: Mapped[str | None]
    model: Mapped[str | None]
    started_at: Mapped[float | None]
    finished_at: Mapped[float | None]


class ReviewRow(Row):
    """One person's decision on one revision, with the notes and warnings that they were shown."""

    __tablename__ = "reviews"

    id: Mapped[Id]
    record_id: Mapped[RecordId]
    hash: Mapped[str]
    shown: Mapped[str]
    notes: Mapped[list[int]]
    warnings: Mapped[list[str]]
    verdict: Mapped[Verdict]
    reason: Mapped[str | None]
    by: Mapped[str]
    at: Mapped[Now] = mapped_column(index=True)


class RecordRow(Row):
    """A record of any kind, at its latest revision."""

    __tablename__ = "records"
    __table_args__ = (Index(None, "kind", "state", "run_id", "name"), NEVER_REUSE_IDS)

    id: Mapped[Id]
    name: Mapped[str] = mapped_column(unique=True)
    """REQ-007."""
    kind: Mapped[str]
    run_id: Mapped[RunId]
    leg_id: Mapped[int | None] = mapped_column(ForeignKey("legs.id"))
    step_id: Mapped[int | None] = mapped_column(ForeignKey("steps.id"))
    state: Mapped[RecordState]
    """Subjects and notes are "given": they have no review of their own."""
    gate: Mapped[bool] = mapped_column(default=False)
    waits_since: Mapped[float | None] = mapped_column(index=True)
    """Set while it is an open gate that a person could approve."""
    restored: Mapped[bool] = mapped_column(default=False)
    place: Mapped[int | None]
    """Its place among the run's cards, from when it first opened."""
    body: Mapped[dict[str, Any]]
    hash: Mapped[str]
    checked_as: Mapped[str]
    """The hash that a note must be about. It differs from `hash` once the meeting's date is corrected."""
    author: Mapped[str | None]
    """Whoever added or last edited it, if not an agent."""
    offline: Mapped[bool]
    reviews: Mapped[list[ReviewRow]] = relationship(
        order_by=ReviewRow.id, lazy="joined", cascade="all, delete-orphan"
    )


class RevisionRow(Row):
    __tablename__ = "revisions"

    id: Mapped[Id]
    record_id: Mapped[RecordId]
    hash: Mapped[str]
    body: Mapped[dict[str, Any]]
    author: Mapped[str | None]
    at: Mapped[Now]


class CaseRow(Row):
    """What a person made of an agent's draft. Forgetting its meeting erases only the words."""

    __tablename__ = "cases"
    # The figures are read from this index alone.
    __table_args__ = (
        Index(
            "ix_cases_figures",
            "stands",
            "agent",
            "prompt",
            "offline",
            "seconds",
            "outcome",
            "channel",
            "step_id",
        ),
    )

    id: Mapped[Id]
    run_id: Mapped[RunId]
    channel: Mapped[str]
    record: Mapped[str] = mapped_column(index=True)
    kind: Mapped[str]
    step_id: Mapped[int | None]
    agent: Mapped[str]
    prompt: Mapped[str | None]
    offline: Mapped[bool] = mapped_column(default=False)
    meeting: Mapped[str | None]
    outcome: Mapped[str]
    """As `Case.outcome`, or "reopened"."""
    stands: Mapped[bool] = mapped_column(default=True)
    """Whether it is the last word on its draft, and a word on the agent. No other is counted."""
    erased: Mapped[bool] = mapped_column(default=False)
    drafted: Mapped[dict[str, Any] | None]
    kept: Mapped[dict[str, Any] | None]
    reason: Mapped[str | None]
    seconds: Mapped[float | None]
    """From its card opening to the first word on that draft."""
    by: Mapped[str]
    at: Mapped[Now]


class PromptRow(Row):
    """One wording of one agent's prompt, whole, for the project that the channel is in."""

    __tablename__ = "prompts"
    __table_args__ = (Index(None, "channel", "agent"),)

    id: Mapped[Id]
    channel: Mapped[str]
    agent: Mapped[str]
    contract: Mapped[str]
    """A hash of the variables and the schema that it was written for."""
    hash: Mapped[str]
    files: Mapped[dict[str, Any]]
    """Its text, and then that of each file it includes, by path."""
    own: Mapped[list[str]]
    """Which of those were the project's."""
    run_id: Mapped[int | None] = mapped_column(ForeignKey("runs.id"), index=True)
    """The run whose card decides on it. None for the packaged text as first used, which needs no card."""
    cases: Mapped[str | None]
    """The project's golden cases for it."""
    pin: Mapped[str | None] = mapped_column(unique=True)
    """Set where `run_id` is not, so that a second pinning collides."""
    ousted: Mapped[dict[str, Any]] = mapped_column(default=dict)
    """The files that it took over from, when an upgrade changed the contract."""
    untold: Mapped[bool] = mapped_column(default=False)


class PromptFaultRow(Row):
    """What is wrong with a project's overrides, for as long as it is, so that it is said once."""

    __tablename__ = "prompt_faults"

    channel: Mapped[str] = mapped_column(primary_key=True)
    cause: Mapped[str] = mapped_column(primary_key=True)


class LinkRow(Row):
    """Reads as a sentence: REQ-020 supersedes REQ-003."""

    __tablename__ = "links"
    __table_args__ = (Index(None, "target", "relation", "live", "source"),)

    source: Mapped[RecordName]
    relation: Mapped[str] = mapped_column(primary_key=True)
    target: Mapped[str] = mapped_column(primary_key=True)
    live: Mapped[bool]
    """False until its source is approved, and again once that is withdrawn."""

    @property
    def plain(self) -> Link:
        return Link(self.source, cast(Any, self.relation), self.target)

    def other_than(self, name: str) -> str:
        return self.target if name == self.source else self.source


class PlaceRow(Row):
    """Where a record went outside, and how it was last seen there."""

    __tablename__ = "places"

    name: Mapped[RecordName]
    key: Mapped[str]
    """TASK-12, acme/api#7 or ADR-0004."""
    lookup: Mapped[str] = mapped_column(index=True)
    """The key in lower case."""
    url: Mapped[str | None]
    status: Mapped[str | None]
    done: Mapped[bool] = mapped_column(default=False)
    moved_at: Mapped[Now] = mapped_column(onupdate=time.time, index=True)


class PageRow(Row):
    """A record's file in git. It outlasts the record, so that the file of an erased one can be removed."""

    __tablename__ = "pages"
    __table_args__ = (UniqueConstraint("archive", "number"),)

    archive: Mapped[str] = mapped_column(primary_key=True)
    name: Mapped[str] = mapped_column(primary_key=True)
    run_id: Mapped[RunId]
    path: Mapped[str]
    number: Mapped[int | None]
    """An ADR's."""
    sent_as: Mapped[str | None]
    """The path that it had when it was last written."""
    offered: Mapped[str | None]
    """A hash of what was last asked for it, so that nobody is asked twice."""
    offered_on: Mapped[str | None]
    """The branch."""
    seen_at: Mapped[str | None]
    """The default branch's commit at the last look. The rest is about the file there."""
    blob: Mapped[str | None]
    stamp: Mapped[str | None]
    wording: Mapped[str | None]
    """With `stamp`, as it was last taken in."""
    trouble: Mapped[str | None]
    """Why it can't be taken in."""


class ProposalRow(Row):
    """The latest branch on which a meeting's files were offered."""

    __tablename__ = "proposals"

    archive: Mapped[str] = mapped_column(primary_key=True)
    run_id: Mapped[int] = mapped_column(ForeignKey("runs.id"), primary_key=True)
    branch: Mapped[str]
    head: Mapped[str | None]
    """The commit last pushed."""
    state: Mapped[str]
    """Open, merged or closed."""


class WatchRow(Row):
    """A repository whose pull requests have been looked over, for this channel's project."""

    __tablename__ = "watches"

    channel: Mapped[str] = mapped_column(primary_key=True)
    repo: Mapped[str] = mapped_column(primary_key=True)
    """acme/api, in lower case."""


class PullRow(Row):
    """Someone's pull request, as it was last seen."""

    __tablename__ = "pulls"

    channel: Mapped[str] = mapped_column(primary_key=True)
    repo: Mapped[str] = mapped_column(primary_key=True)
    number: Mapped[int] = mapped_column(primary_key=True)
    run_id: Mapped[int | None] = mapped_column(ForeignKey("runs.id"))
    """None if it was passed over as old."""
    gist: Mapped[str]
    """A hash of all that its review depends on."""
    open: Mapped[bool]
    put_off: Mapped[bool] = mapped_column(default=False)
    """Its review starts once the pushes have stopped, and others have made room."""


class RedCheckRow(Row):
    """A check that has failed on a default branch, and has not passed since."""

    __tablename__ = "red_checks"

    watched: Mapped[str] = mapped_column(primary_key=True)
    """The project and the repository."""
    name: Mapped[str] = mapped_column(primary_key=True)
    origin: Mapped[str]
    """Of the run that triages it, which the checks of one breakage share."""
    run_id: Mapped[int | None] = mapped_column(ForeignKey("runs.id"))
    """None until that has started."""


class VectorRow(Row):
    """A record's meaning, as the similarity model has it."""

    __tablename__ = "vectors"

    name: Mapped[RecordName]
    made_from: Mapped[str]
    """A hash of the model's name and the text."""
    vector: Mapped[bytes]


class PassageRow(Row):
    """What search can find: an approved record, or a few lines of a meeting."""

    __tablename__ = "passages"
    __table_args__ = (UniqueConstraint("run_id", "key"), NEVER_REUSE_IDS)

    id: Mapped[Id]
    run_id: Mapped[int] = mapped_column(ForeignKey("runs.id"))
    channel: Mapped[str]
    record: Mapped[str | None]
    model: Mapped[str] = mapped_column(default="", index=True)
    """A hash of the name of the model that made the vector."""
    vector: Mapped[bytes | None]
    key: Mapped[str]
    first: Mapped[int]
    last: Mapped[int]
    text: Mapped[str]
    folded: Mapped[str]
    """Without case or accents."""


class TermRow(Row):
    __tablename__ = "terms"
    __table_args__ = ({"sqlite_with_rowid": False},)

    term: Mapped[int] = mapped_column(BigInteger, primary_key=True)
    passage_id: Mapped[int] = mapped_column(
        ForeignKey("passages.id", ondelete="CASCADE"), primary_key=True, index=True
    )


class IndexedRow(Row):
    """The version of a run that its passages were made from."""

    __tablename__ = "indexed"

    run_id: Mapped[int] = mapped_column(ForeignKey("runs.id"), primary_key=True)
    version: Mapped[int]


class CounterRow(Row):
    __tablename__ = "counters"

    prefix: Mapped[str] = mapped_column(primary_key=True)
    last: Mapped[int]


class IntentRow(Row):
    """The ledger: one row for each thing created outside, written before it is sent."""

    __tablename__ = "intents"

    key: Mapped[str] = mapped_column(primary_key=True)
    run_id: Mapped[int | None] = mapped_column(ForeignKey("runs.id"), index=True)
    marker: Mapped[str]
    claimed_at: Mapped[float]
    receipt: Mapped[str | None] = mapped_column(index=True)
    """None while the outcome is unknown."""
    content: Mapped[str | None]
    """A hash of what it holds now."""

    @staticmethod
    def of(name: str) -> str:
        """A record's key. It leaves out the attempt and the revision, so that a second write updates."""
        return f"write {name}"


class CallRow(Row):
    """One request to a model. Until it settles, `usd` is the most that it can cost."""

    __tablename__ = "calls"

    id: Mapped[Id]
    run_id: Mapped[RunId]
    step_id: Mapped[int] = mapped_column(ForeignKey("steps.id"), index=True)
    model: Mapped[str]
    at: Mapped[Now] = mapped_column(index=True)
    settled: Mapped[bool] = mapped_column(default=False)
    usd: Mapped[float]
    input_tokens: Mapped[int | None]
    output_tokens: Mapped[int | None]


class ReplyRow(Row):
    """A validated model reply. Each run that uses one has its own copy, which is erased with it."""

    __tablename__ = "replies"

    id: Mapped[Id]
    run_id: Mapped[RunId]
    step_id: Mapped[int] = mapped_column(ForeignKey("steps.id"))
    request: Mapped[str] = mapped_column(index=True)
    body: Mapped[str]


class NotebookRow(Row):
    """A tool loop's conversation and files so far, from which a later attempt carries on."""

    __tablename__ = "notebooks"

    run_id: Mapped[int] = mapped_column(ForeignKey("runs.id"), primary_key=True)
    key: Mapped[str] = mapped_column(primary_key=True)
    body: Mapped[str]


class SteerRow(Row):
    """What an approver wrote in a run's thread, for its tool loops."""

    __tablename__ = "steering"
    __table_args__ = (UniqueConstraint("run_id", "origin"),)

    id: Mapped[Id]
    run_id: Mapped[RunId]
    origin: Mapped[str]
    by: Mapped[str]
    text: Mapped[str]


class OwnerRow(Row):
    """Whom someone in this channel said that a spoken name means."""

    __tablename__ = "owners"

    channel: Mapped[str] = mapped_column(primary_key=True)
    name: Mapped[str] = mapped_column(primary_key=True)
    user: Mapped[str]
    run_id: Mapped[RunId]


class ScheduleRow(Row):
    """When a channel gets its digests, alerts and briefings."""

    __tablename__ = "schedules"

    channel: Mapped[str] = mapped_column(primary_key=True)
    body: Mapped[dict[str, Any]]
    set_at: Mapped[Now]
    """No slot from before this is made up for."""


class StandupRow(Row):
    """A channel's stand-up: its questions and times."""

    __tablename__ = "standups"

    channel: Mapped[str] = mapped_column(primary_key=True)
    body: Mapped[dict[str, Any]]


class ParticipantRow(Row):
    """Someone who has joined a stand-up, with their name and time zone as Slack last gave them."""

    __tablename__ = "participants"

    channel: Mapped[str] = mapped_column(ForeignKey("standups.channel"), primary_key=True)
    user: Mapped[str] = mapped_column(primary_key=True)
    name: Mapped[str]
    zone: Mapped[str]
    away_from: Mapped[dt.date | None]
    """None if they went at once."""
    back_on: Mapped[dt.date | None]


class TurnRow(Row):
    """One person's part in one day's stand-up."""

    __tablename__ = "turns"

    channel: Mapped[str] = mapped_column(primary_key=True)
    day: Mapped[dt.date] = mapped_column(primary_key=True)
    """The summary's, in the stand-up's zone."""
    user: Mapped[str] = mapped_column(primary_key=True)
    name: Mapped[str]
    state: Mapped[TurnState]
    """The cut-off settles who was "away" or "missing"."""
    asked_at: Mapped[float | None]
    dm: Mapped[str | None]
    """The conversation in which they were asked."""
    questions: Mapped[dict[str, Any]]
    """As their form had them."""
    answers: Mapped[dict[str, Any]]
    answered_at: Mapped[float | None]
    """An edit leaves it, so that they keep their place in the summary."""
    blocker_id: Mapped[int | None] = mapped_column(ForeignKey("blockers.id", ondelete="SET NULL"), index=True)
    """The one that their answer raised, or said again."""
    run_id: Mapped[int | None] = mapped_column(ForeignKey("runs.id"), index=True)


class BlockerRow(Row):
    __tablename__ = "blockers"
    __table_args__ = (UniqueConstraint("channel", "day", "user"), NEVER_REUSE_IDS)

    id: Mapped[Id]
    channel: Mapped[str]
    day: Mapped[dt.date]
    user: Mapped[str]
    name: Mapped[str]
    text: Mapped[str]
    cleared_by: Mapped[str | None]
    cleared_at: Mapped[float | None]


class InboxRow(Row):
    """An event, stored before it is acknowledged. The key outlives the body, and stops later copies."""

    __tablename__ = "inbox"

    key: Mapped[str] = mapped_column(primary_key=True)
    body: Mapped[str | None]
    due: Mapped[float | None] = mapped_column(index=True)
    """None once it has been dealt with."""
    tries: Mapped[int] = mapped_column(default=0)
    at: Mapped[Now]


class AuditRow(Row):
    """Who did what, and when. It holds no meeting text, so it outlasts `forget`."""

    __tablename__ = "audit"

    id: Mapped[Id]
    at: Mapped[Now] = mapped_column(index=True)
    run_id: Mapped[int] = mapped_column(index=True)
    """No foreign key: the run of a check that said nothing is cleaned up, and this stays."""
    actor: Mapped[str]
    action: Mapped[str]
    subject: Mapped[str]
