"""A run's rows, loaded together, with the questions that the rest of the engine asks of them."""

from collections.abc import Callable, Sequence
from functools import cache, cached_property, partial
from typing import Any, TypeVar

from sqlalchemy import Select, bindparam, select
from sqlalchemy.orm import Session

from agents.base import Checker
from agents.records import Card, Note, Record, Ref, Saved
from agents.records.transcript import Transcript
from bot.engine.policy import Policy, ReviewAction, ReviewEvent
from bot.engine.routing import ALONE, AnyAgent, Routing, agents_in
from bot.engine.unknown_kind import former
from bot.settings import Project
from bot.store import records
from bot.store.links import LinkGraph
from bot.store.tables import AuditRow, LegRow, PlaceRow, RecordRow, RunRow, StepRow, TranscriptRow

WORKING = ("queued", "running")
BUSY = (*WORKING, "paused")
STOPPED = ("failed", "asking", "held", "unsure")
UNFINISHED = (*BUSY, *STOPPED)
UNDECIDED = ("checking", "aside", "open")
DECIDED = ("approved", "rejected")

Part = TypeVar("Part", LegRow, StepRow, RecordRow)


class Refused(Exception):
    """What a person asked for can't be done. The message tells them why, and nothing has changed."""


class Check(Record, frozen=True):
    """A checker's result as a whole, so that it can be reviewed. Rejecting it withdraws its notes."""

    kind = "check"
    prefix = "CHK"
    plural = "Checks"

    findings: tuple[tuple[str, int], ...]
    attempt: int

    def card(self) -> Card:
        return Card(", ".join(f"{finding}: {count}" for finding, count in self.findings) or "no findings")


def kind_of(routing: Routing, row: RecordRow) -> type[Record]:
    if row.kind == Check.kind:
        return Check
    return routing.kinds.get(row.kind) or former(row.kind, note=row.name.startswith(f"{Note.prefix}-"))


def title_of(agent: AnyAgent, step: str, fixing: bool) -> str:
    detail = f"fix {step.split()[-1]}" if fixing else step.removeprefix(agent.name).strip()
    return f"{agent.title} ({detail})" if detail not in ("", "round 1") else agent.title


@cache
def _parts(table: type[Part]) -> Select[Part]:
    """Made once: every transaction loads a run, and building a query takes longer than running it."""
    return select(table).filter_by(run_id=bindparam("run")).order_by(table.id)


class Run:
    def __init__(
        self, session: Session, routing: Routing, project: Project, row: RunRow, policies: Sequence[Policy]
    ) -> None:
        self._policies = policies
        self.session, self.routing, self.project, self.row = session, routing, project, row
        self.new_steps: list[StepRow] = []
        self.also_changed: set[int] = set()
        """Other runs whose rows this transaction has rewritten."""
        self._relinked: set[str] = set()
        self.load()
        self._at_first = {row.name: (row.hash, row.state) for row in self.records.values() if row.place}
        self._checking_at_first = [row.name for row in self.records.values() if row.state == "checking"]
        self._held_at_first = row.held

    def load(self) -> None:
        self.legs: dict[int, LegRow] = {leg.id: leg for leg in self._all(LegRow)}
        self.attempts: dict[int, StepRow] = {step.id: step for step in self._all(StepRow)}
        self.records: dict[str, RecordRow] = {record.name: record for record in self._all(RecordRow)}
        self.graph = LinkGraph(self.session)
        self.graph.take_run(self.records.values(), self.row.id)
        self._parsed: dict[tuple[str, str], Record] = {}

    def relinked(self, *names: str) -> None:
        self.session.flush()
        self.graph.relinked(*names)
        self._relinked.update(names)

    @property
    def disturbed(self) -> set[str]:
        """The records that have changed since it was loaded, in a way that another run may have to know."""
        now = {row.name: (row.hash, row.state) for row in self.records.values()}
        redated = self.row.held != self._held_at_first
        changed = {name for name, was in self._at_first.items() if redated or now.get(name) != was}
        # Another meeting's card may name a draft that never gets one of its own.
        live = {row.name for row in self.records.values() if row.state not in ("aside", "retired")}
        return self._relinked | changed | set(self._checking_at_first).difference(live)

    @cached_property
    def places(self) -> dict[str, PlaceRow]:
        query = select(PlaceRow).join(RecordRow).filter_by(run_id=self.row.id)
        return {place.name: place for place in self.session.scalars(query)}

    def _all(self, table: type[Part]) -> Sequence[Part]:
        return self.session.scalars(_parts(table), {"run": self.row.id}).unique().all()

    @property
    def policies(self) -> list[Policy]:
        """The policies for the kinds that the run holds."""
        one_of_each = {row.kind: row for row in self.records.values()}
        kinds = [kind_of(self.routing, row) for row in one_of_each.values()]
        return [one for one in self._policies if any(issubclass(kind, one.kinds) for kind in kinds)]

    def policies_for(self, row: RecordRow) -> list[Policy]:
        return [one for one in self._policies if issubclass(kind_of(self.routing, row), one.kinds)]

    def notify(
        self, action: ReviewAction, row: RecordRow, by: str, before: dict[str, Any] | None = None
    ) -> None:
        """Tell the record's policies what a person has done. `before` is its body, if that has changed."""
        for policy in self.policies_for(row):
            policy.on_review(self, ReviewEvent(action, row, by, before or row.body))

    def require_approval(self, row: RecordRow, required: bool = True) -> None:
        """Open an approved record's card again, or close it if no new approval is required after all."""
        row.state = "open" if required else "approved"

    @property
    def first_leg(self) -> LegRow:
        return next(iter(self.legs.values()))

    @property
    def subject(self) -> RecordRow:
        return self.records[self.first_leg.subject]

    @property
    def manual(self) -> bool:
        return self.first_leg.trigger.startswith(ALONE)

    @property
    def long(self) -> bool:
        return kind_of(self.routing, self.subject) in self.routing.long

    @property
    def waits_at(self) -> list[RecordRow]:
        """Its open gates."""
        return [
            row for row in self.records.values() if row.state == "open" and row.gate and not self.stale(row)
        ]

    @property
    def unfinished(self) -> bool:
        return bool(self.waits_at) or any(step.state in UNFINISHED for step in self.steps())

    @property
    def ended(self) -> bool:
        """Whether news from outside has closed it."""
        return any(self.read(row).news for row in self.records.values())

    def working(self, leg_id: int | None = None) -> bool:
        """Whether there is a step to wait for before showing what there is."""
        steps = (s for s in self.attempts.values() if s.state in WORKING and not self.late_check(s))
        return any(leg_id in (None, s.leg_id) and not self.in_background(self.legs[s.leg_id]) for s in steps)

    def still_runs(self, begun: StepRow) -> bool:
        """Whether that very start of a step goes on: it has not been cancelled, redone or taken over."""
        step = self.attempts[begun.id]
        return step.state == "running" and step.started_at == begun.started_at

    def late_check(self, step: StepRow) -> bool:
        """Whether it is a check that an outage has delayed. Cards then open, saying that it is missing."""
        return step.delayed and isinstance(self.agent(step), Checker)

    def follows(self, leg: LegRow) -> bool:
        return leg.trigger in self.routing.followers(self.read(self.subject))

    def in_background(self, leg: LegRow) -> bool:
        """Whether it keeps something up to date. Nobody waits for that, and it outlasts Cancel and forget."""
        subject = self.records.get(leg.subject)
        return self.follows(leg) or bool(subject and self.read(subject).standing)

    def source_is_current(self, leg: LegRow) -> bool:
        """Whether the revision that set this leg off still stands."""
        if leg is self.first_leg or self.follows(leg):
            return not self.stale(self.subject)
        if not self.stands(Ref(id=leg.subject, hash=leg.subject_hash)):
            return False
        # A standing record rests on the whole state, which it shows only once its own route has caught up.
        row = self.records[leg.subject]
        return not (row.leg_id and self.read(row).standing) or self.legs[row.leg_id].finished

    def transcript(self) -> Transcript | None:
        return self.transcript_for_later()()

    def transcript_for_later(self) -> Callable[[], Transcript | None]:
        """Read now, and parsed when it is first wanted, outside the transaction."""
        row = self.session.get(TranscriptRow, self.row.id)
        return cache(partial(Transcript.model_validate_json, row.body)) if row else lambda: None

    def steps(self, leg: LegRow | None = None) -> list[StepRow]:
        """The latest attempt at each step, in the route's order."""
        live = [step for step in self.attempts.values() if step.state != "replaced"]
        order = {(step.leg_id, step.name): step.id for step in reversed(self.attempts.values())}
        return sorted(
            (step for step in live if leg is None or step.leg_id == leg.id),
            key=lambda step: (step.leg_id, step.position, order[step.leg_id, step.name]),
        )

    def attempts_at(self, leg_id: int, name: str) -> list[StepRow]:
        return [step for step in self.attempts.values() if (step.leg_id, step.name) == (leg_id, name)]

    def agent(self, step: StepRow) -> AnyAgent | None:
        return self.routing.agents.get(step.agent or "")

    def orphaned(self, step: StepRow) -> bool:
        """Whether its agent belonged to an earlier release."""
        return step.agent is not None and step.agent not in self.routing.agents

    def checkers(self, leg: LegRow) -> list[AnyAgent]:
        return [agent for agent in agents_in(self.routing.route(leg.trigger)) if isinstance(agent, Checker)]

    def dropped(self, step: StepRow) -> bool:
        """Whether it is left over from another route, which the meeting took before its type was changed."""
        agent, route = self.agent(step), self.routing.route(self.legs[step.leg_id].trigger)
        return step.state in ("done", "replaced") and agent is not None and agent not in agents_in(route)

    def title(self, step: StepRow) -> str:
        """What people call a step: "Minutes", "Build (task 2)", "Review (round 3)"."""
        agent, leg = self.agent(step), self.legs[step.leg_id]
        if agent is None:
            return step.agent or f"Sending {leg.subject}"
        if not self.long and leg.subject != self.subject.name and step.name == agent.name:
            return f"{agent.title} for {leg.subject}"
        return title_of(agent, step.name, bool(step.fixes))

    def made_by(self, leg_id: int, name: str) -> list[RecordRow]:
        """The records of every attempt at a step."""
        steps = {step.id for step in self.attempts_at(leg_id, name)}
        return [row for row in self.records.values() if row.step_id in steps]

    def handed_in(self, step: StepRow) -> list[RecordRow]:
        """Its drafts that came early, from a reply that has not ended."""
        if not ((agent := self.agent(step)) and agent.opening):
            return []
        unended = {one.id for one in self.attempts_at(step.leg_id, step.name) if not one.finished_at}
        return [row for row in self.records.values() if row.step_id in unended and row.state != "retired"]

    def before(self, step: StepRow) -> list[RecordRow]:
        """What stands of the run's work, in order, as this step finds it."""
        earlier = [s.id for s in self.steps() if (s.leg_id, s.position) < (step.leg_id, step.position)]
        rows = [row for row in self.records.values() if row.state not in ("rejected", "retired")]
        lasting = [row for row in rows if not self.read(row).on_reject]
        in_turn = [row for s in earlier for row in rows if row.step_id == s and self.read(row).on_reject]
        return [row for row in lasting + in_turn if not self.stale(row)]

    def read(self, row: RecordRow) -> Record:
        revision = row.name, row.hash
        if (record := self._parsed.get(revision)) is None:
            record = self._parsed[revision] = kind_of(self.routing, row).model_validate(row.body)
        return record

    def saved(self, row: RecordRow) -> Saved[Record]:
        return Saved(Ref(id=row.name, hash=row.hash), self.read(row))

    def stale(self, row: RecordRow) -> str | None:
        """The id of something that this was built on, and that has since been withdrawn or revised."""
        return ref.id if (ref := self.graph.stale(row)) else None

    def stands(self, ref: Ref) -> bool:
        return self.graph.stands(ref)

    def touched_by_person(self, row: RecordRow) -> bool:
        """Whether a person has decided, edited, added or restored it, so that a Redo must leave it be."""
        touched = row.state in DECIDED or bool(row.author) or row.restored
        return touched and not self.read(row).on_reject and not self.stale(row)

    def add(self, record: Record, row: RecordRow) -> RecordRow:
        self.add_all([(record, row)])
        return row

    def add_all(self, new: Sequence[tuple[Record, RecordRow]]) -> None:
        for _, row in new:
            row.run_id = self.row.id
        records.insert_all(self.session, new)
        for _, row in new:
            self.records[row.name] = row
            self.graph.add(row)

    def log(self, actor: str, action: str, subject: str) -> None:
        self.session.add(AuditRow(run_id=self.row.id, actor=actor, action=action, subject=subject))
