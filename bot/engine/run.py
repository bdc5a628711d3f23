"""A run's rows, loaded together: the questions that can be asked of them, and their transitions."""

import time
from collections.abc import Sequence
from functools import cached_property
from typing import Any

from sqlalchemy import bindparam, select
from sqlalchemy.exc import NoResultFound
from sqlalchemy.orm import Session

from agents.base import Checker
from agents.records import Card, Note, Record, Ref, Saved
from agents.records.transcript import Transcript
from bot.engine.policy import Policy, ReviewAction, ReviewEvent
from bot.engine.unknown_kind import unknown_kind
from bot.routing import ALONE, AnyAgent, Routing, RunOptions, agents_in
from bot.settings import Project
from bot.store import records, runs
from bot.store.links import LinkGraph
from bot.store.tables import AuditRow, LegRow, PlaceRow, RecordRow, RunRow, StepRow

WORKING = ("queued", "running")
BUSY = (*WORKING, "paused")
STOPPED = ("failed", "asking", "held", "unsure")
UNFINISHED = (*BUSY, *STOPPED)
UNDECIDED = ("checking", "aside", "open")
DECIDED = ("approved", "rejected")


# Made once: every transaction loads a run, and building a query takes longer than running it.
_RUN_WITH_STEPS = (
    select(RunRow, LegRow, StepRow)
    .outerjoin(LegRow, LegRow.run_id == RunRow.id)
    .outerjoin(StepRow, StepRow.leg_id == LegRow.id)
    .where(RunRow.id == bindparam("run"))
)
_USUAL = RunOptions()
_RECORDS = select(RecordRow).filter_by(run_id=bindparam("run")).order_by(RecordRow.id)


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
    """Return the class of a stored record, or a stand-in if no route knows its kind."""
    if row.kind == Check.kind:
        return Check
    return routing.kinds.get(row.kind) or unknown_kind(row.kind, note=row.name.startswith(f"{Note.prefix}-"))


def options_of(session: Session, routing: Routing, run_id: int) -> RunOptions:
    """Return a run's options, reading only its subject."""
    subject = select(LegRow.subject).filter_by(run_id=run_id).order_by(LegRow.id).limit(1).scalar_subquery()
    row = session.scalars(select(RecordRow).filter_by(name=subject)).unique().one()
    return routing.options.get(kind_of(routing, row), _USUAL)


def title_of(agent: AnyAgent, step: str, fixing: bool) -> str:
    detail = f"fix {step.split()[-1]}" if fixing else step.removeprefix(agent.name).strip()
    return f"{agent.title} ({detail})" if detail not in ("", "round 1") else agent.title


def load_rows(session: Session, run_id: int) -> tuple[RunRow, list[LegRow], list[StepRow]]:
    """Read a run with its legs and steps, each in the order of its creation."""
    if not (rows := session.execute(_RUN_WITH_STEPS, {"run": run_id}).all()):
        raise NoResultFound(f"There is no run {run_id}.")
    legs, steps = {leg for _, leg, _ in rows if leg}, {step for _, _, step in rows if step}
    return rows[0][0], sorted(legs, key=lambda leg: leg.id), sorted(steps, key=lambda step: step.id)


class Run:
    def __init__(
        self,
        session: Session,
        routing: Routing,
        project: Project,
        policies: Sequence[Policy],
        row: RunRow,
        legs: Sequence[LegRow],
        steps: Sequence[StepRow],
    ) -> None:
        self.session, self.routing, self.project, self.row = session, routing, project, row
        self.legs = {leg.id: leg for leg in legs}
        self.attempts = {step.id: step for step in steps}
        """Every attempt at every step, replaced ones too."""
        self.to_enqueue: list[StepRow] = []
        self.also_changed: set[int] = set()
        """Other runs whose rows this transaction has rewritten."""
        self._policies = policies
        self._relinked: set[str] = set()
        self.load_records()
        self._at_first = {row.name: (row.hash, row.state) for row in self.records.values() if row.place}
        self._checking_at_first = [row.name for row in self.records.values() if row.state == "checking"]
        self._held_at_first = row.held

    def load_records(self) -> None:
        rows = self.session.scalars(_RECORDS, {"run": self.row.id}).unique()
        self.records: dict[str, RecordRow] = {record.name: record for record in rows}
        self.graph = LinkGraph(self.session)
        self.graph.take_run(self.records.values(), self.row.id)
        self._parsed: dict[tuple[str, str], Record] = {}

    def relinked(self, *names: str) -> None:
        """Note that these records' links have changed, so that they are read again."""
        self.session.flush()
        self.graph.relinked(*names)
        self._relinked.update(names)

    @property
    def changed_records(self) -> set[str]:
        """The records that have changed since the run was loaded, in a way that may affect another run."""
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

    @property
    def first_leg(self) -> LegRow:
        return next(iter(self.legs.values()))

    @property
    def subject(self) -> RecordRow:
        return self.records[self.first_leg.subject]

    @property
    def manual(self) -> bool:
        """Whether someone ran one agent by hand. Nothing follows from such a run's results."""
        return self.first_leg.trigger.startswith(ALONE)

    @property
    def dormant(self) -> bool:
        """Whether it is kept only to be searched and compared with. All its drafts are then minor."""
        return self.first_leg.trigger == runs.DORMANT

    @property
    def options(self) -> RunOptions:
        return self.routing.options.get(kind_of(self.routing, self.subject), _USUAL)

    @property
    def waits_at(self) -> list[RecordRow]:
        """The records that wait for a person: open gates that are key, and not stale."""
        gates = (row for row in self.records.values() if row.state == "open" and row.gate)
        return [row for row in gates if row.weight == "key" and not self.stale(row)]

    @property
    def unfinished(self) -> bool:
        return bool(self.waits_at) or any(step.state in UNFINISHED for step in self.steps())

    @property
    def ended(self) -> bool:
        """Whether news from outside has closed the run."""
        return any(self.read(row).news for row in self.records.values())

    def working(self, leg_id: int | None = None) -> bool:
        """Return whether there is a step to wait for before the run's cards, or one leg's, are shown."""
        steps = (s for s in self.attempts.values() if s.state in WORKING and not self.late_check(s))
        return any(leg_id in (None, s.leg_id) and not self.in_background(self.legs[s.leg_id]) for s in steps)

    def still_runs(self, begun: StepRow) -> bool:
        """Return whether that very try goes on, and has not been cancelled, redone or taken over."""
        step = self.attempts[begun.id]
        return step.state == "running" and step.started_at == begun.started_at

    def late_check(self, step: StepRow) -> bool:
        """Return whether it is a check that an outage has delayed. Cards then open without it."""
        return step.delayed and isinstance(self.agent(step), Checker)

    def follows(self, leg: LegRow) -> bool:
        """Return whether the leg is a `Changed` route, which runs again whenever decisions change."""
        return leg.trigger in self.routing.followers(self.read(self.subject))

    def in_background(self, leg: LegRow) -> bool:
        """Return whether the leg keeps something up to date. Nobody waits for it, and it outlasts Cancel."""
        subject = self.records.get(leg.subject)
        return self.follows(leg) or bool(subject and self.read(subject).auto_updated)

    def source_is_current(self, leg: LegRow) -> bool:
        """Return whether the revision that started this leg still stands."""
        if leg is self.first_leg or self.follows(leg):
            return not self.stale(self.subject)
        if not self.stands(Ref(id=leg.subject, hash=leg.subject_hash)):
            return False
        # A standing record rests on the whole state, which it shows only once its own route has caught up.
        row = self.records[leg.subject]
        return not (row.leg_id and self.read(row).auto_updated) or self.legs[row.leg_id].finished

    def transcript(self) -> Transcript | None:
        return runs.transcript(self.session, self.row.id)

    def steps(self, leg: LegRow | None = None) -> list[StepRow]:
        """Return the latest attempt at each step, in the route's order."""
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
        """Return whether the step's agent is in no route, as after an upgrade that removed it."""
        return step.agent is not None and step.agent not in self.routing.agents

    def checkers(self, leg: LegRow) -> list[AnyAgent]:
        return [agent for agent in agents_in(self.routing.route(leg.trigger)) if isinstance(agent, Checker)]

    def dropped(self, step: StepRow) -> bool:
        """Return whether the step is left over from the route that the run took before its type changed."""
        agent, route = self.agent(step), self.routing.route(self.legs[step.leg_id].trigger)
        return step.state in ("done", "replaced") and agent is not None and agent not in agents_in(route)

    def title(self, step: StepRow) -> str:
        """Return what people call a step: "Minutes", "Build (task 2)", "Review (round 3)"."""
        agent, leg = self.agent(step), self.legs[step.leg_id]
        if agent is None:
            return step.agent or f"Sending {leg.subject}"
        if (
            not self.options.one_leg_at_a_time
            and leg.subject != self.subject.name
            and step.name == agent.name
        ):
            return f"{agent.title} for {leg.subject}"
        return title_of(agent, step.name, bool(step.fixes))

    def made_by(self, leg_id: int, name: str) -> list[RecordRow]:
        """Return the records of every attempt at a step."""
        steps = {step.id for step in self.attempts_at(leg_id, name)}
        return [row for row in self.records.values() if row.step_id in steps]

    def before(self, step: StepRow) -> list[RecordRow]:
        """Return the run's records that still stand and that this step may read, in order."""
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

    def as_shown(self, row: RecordRow) -> Record:
        """Return the record without what is withheld, nor what its approver was not shown."""
        approval = row.reviews[-1] if row.state == "approved" and row.reviews else None
        return self.read(row).withholding(row.withheld_from(approval))

    def saved(self, row: RecordRow) -> Saved[Record]:
        return Saved(Ref(id=row.name, hash=row.hash), self.read(row))

    def stale(self, row: RecordRow) -> str | None:
        """Return the id of a record that this was built on and that has since been withdrawn or revised."""
        return ref.id if (ref := self.graph.stale(row)) else None

    def stands(self, ref: Ref) -> bool:
        """Return whether this revision may be built on, or written outside."""
        return self.graph.stands(ref)

    def touched_by_person(self, row: RecordRow) -> bool:
        """Return whether a person has decided on it, added it or changed it in any way. Redo leaves it be."""
        changed = bool(row.author or row.assigned_by or row.weighed_by) or row.restored
        answered = (policy.is_touched(self, row) for policy in self.policies_for(row))
        touched = row.state in DECIDED or changed or any(answered)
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

    def log_step(self, step: StepRow, outcome: str, key: str | None = None) -> None:
        """Log how an attempt ended. `key` is that of the issue which it wrote."""
        about = self.legs[step.leg_id].subject + (f" as {key}" if key else "")
        self.log(step.agent or "ledger", outcome, f"{about}: {step.name}, attempt {step.attempt}")

    # Transitions that a feature may ask for. Only the engine assigns states.

    def add_given(self, record: Record, leg: LegRow | None = None) -> RecordRow:
        """Add a record that has no review of its own, such as a subject or news."""
        return self.add(record, RecordRow(leg_id=leg.id if leg else None, state="given", offline=False))

    def add_draft(self, record: Record, author: str | None = None, leg_id: int | None = None) -> RecordRow:
        """Add a draft that no step has made. Its card opens like any other."""
        row = RecordRow(leg_id=leg_id or self.first_leg.id, state="checking", author=author, offline=False)
        return self.add(record, row)

    def open_gate(self, row: RecordRow) -> None:
        """Open a record's card now, as a gate, without waiting for checks."""
        row.place = row.place or 1 + max(one.place or 0 for one in self.records.values())
        row.state, row.gate = "open", True

    def require_approval(self, row: RecordRow, required: bool = True) -> None:
        """Open an approved record's card again, or close it if no new approval is required after all."""
        row.state = "open" if required else "approved"

    def decide_as_before(self, row: RecordRow) -> None:
        """Apply a record's last review again, if that was of this very revision."""
        last = row.reviews[-1] if row.reviews else None
        if last and last.hash == row.hash and last.verdict != "reopened" and not self.read(row).on_reject:
            row.state, row.waits_since = last.verdict, None

    def replace(self, step: StepRow) -> None:
        """Discard an attempt. The route then makes a new one, if it still needs the step."""
        step.state = "replaced"

    def restart(self, needs_start: bool = False) -> None:
        """Discard the first leg's steps and drafts, and begin it again with the subject as it now is."""
        leg = self.first_leg
        leg.finished, leg.subject_hash, self.row.started_at = False, self.subject.hash, time.time()
        for step in self.attempts.values():
            if step.leg_id == leg.id:
                step.state, step.remark = "replaced", None
        for row in self.records.values():
            if row.step_id and row.leg_id == leg.id and row.state != "given":
                row.state = "retired"
        if needs_start and self.row.state == "active":
            self.row.state = "waiting"

    def close(self, news: Record, reason: str) -> None:
        """End the run with news from outside. Gates go, and unfinished steps are skipped for `reason`."""
        for row in self.waits_at:
            row.state = "retired"
        for step in self.steps():
            if step.state in UNFINISHED:
                step.state, step.says = "skipped", reason
        if self.row.state == "waiting":
            self.row.state = "active"
        self.add_given(news)

    def discard(self, news: Record) -> None:
        """End the run with news that takes the place of all its cards and unfinished steps."""
        for row in self.records.values():
            if row.state != "given":
                row.state = "retired"
        for step in self.steps():
            if step.state in UNFINISHED:
                step.state = "replaced"
        self.add_given(news, self.first_leg)

    def reopen(self) -> None:
        """Undo `close` by removing its news."""
        for row in [row for row in self.records.values() if self.read(row).news]:
            self.session.delete(self.records.pop(row.name))
