"""Works out, from a run's rows and its routes alone, which cards open and which steps start or stop."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import count

from agents.base import Checker
from agents.records import Record, short_hash
from bot.engine import withholding
from bot.engine.card_views import CardViews, checks
from bot.engine.run import BUSY, UNDECIDED, UNFINISHED, Check, Refused, Run
from bot.routing import AnyAgent, Each, Fix, Route, side_by_side
from bot.store.links import BUILT_ON
from bot.store.tables import LegRow, RecordRow, StepRow

WRITE = "write"


@dataclass(frozen=True)
class Slot:
    """A place in a route. One attempt after another may fill it."""

    name: str
    agent: AnyAgent | None
    task: int | None = None
    fixes: tuple[str, ...] = ()
    held: str | None = None


def proceed(run: Run) -> None:
    """Bring the run's cards, legs and steps into line with its rows. Calling it again changes nothing."""
    policies = run.policies
    for policy in policies:
        policy.before_walk(run)
    _open_cards(run)
    withholding.update(run)
    _note_waiting_times(run)
    if run.ended:
        return
    if run.row.occasion and run.read(run.subject).auto_updated:
        # Here, so that a step's end catches up with whatever changed while it ran.
        rerun_leg(run, run.first_leg, run.subject.hash)
    if not run.manual:
        _rerun_changed_routes(run)
        for policy in policies:
            policy.before_writes(run)
        for row in list(run.records.values()):
            if type(run.read(row)) in run.routing.writes and run.stands(run.saved(row).ref):
                _start_write(run, row)
    for leg in run.legs.values():
        if not leg.finished and (run.row.state != "forgotten" or run.in_background(leg)):
            walk(run, leg)


def _rerun_changed_routes(run: Run) -> None:
    """Start the run's `Changed` routes again if what people have decided differs from last time."""
    rows = [row for row in run.records.values() if row.place and not run.read(row).auto_updated]
    decided = [
        (row.name, row.state, row.hash, run.stale(row), _link_fingerprint(run, row))
        for row in rows
        if any(review.verdict == "approved" for review in row.reviews) and row.kind != Check.kind
    ]
    gates = (row for row in rows if row.gate and row.weight == "key")
    waiting = sorted({row.kind for row in gates if row.state in ("open", "checking")})
    more = [part for policy in run.policies for part in policy.fingerprint(run)]
    state = short_hash([run.subject.hash, decided, waiting, *more])
    for trigger in run.routing.followers(run.read(run.subject)):
        leg = leg_of(run, trigger, run.subject)
        if leg or decided:
            rerun_leg(run, leg or start_route(run, trigger, run.subject), state)


def _link_fingerprint(run: Run, row: RecordRow) -> list[str]:
    """Return the record's links as text. It is part of a stored hash, so `repr(Link)` must not change."""
    return sorted(
        repr(link.plain) for link in run.graph.links(row.name) if link.live and link.relation != BUILT_ON
    )


def rerun_leg(run: Run, leg: LegRow, state: str) -> None:
    """Run a leg again, unless it has already seen this state. Changes that come while it runs are merged."""
    steps = run.steps(leg)
    if leg.subject_hash == state or any(step.state == "running" for step in steps):
        return
    leg.subject_hash, leg.finished = state, False
    _drop_old_attempts(run, leg)
    for step in steps:
        if step.state != "queued":
            step.state = "replaced"


def _drop_old_attempts(run: Run, leg: LegRow) -> None:
    """Delete finished attempts that made no record, so that recurring steps don't accumulate."""
    in_use = {row.step_id for row in run.records.values()}
    for name in {step.name for step in run.steps(leg) if (agent := run.agent(step)) and not agent.tier}:
        for step in run.attempts_at(leg.id, name)[:-1]:
            if step.finished_at and step.id not in in_use:
                run.session.delete(run.attempts.pop(step.id))


def _start_write(run: Run, row: RecordRow) -> None:
    """Start the record's write, unless one is running: an earlier revision could otherwise land last."""
    leg = leg_of(run, WRITE, row)
    if not (leg and any(step.state == "running" for step in run.steps(leg))):
        start_route(run, WRITE, row)


def leg_of(run: Run, trigger: str, subject: RecordRow) -> LegRow | None:
    return next(
        (one for one in run.legs.values() if (one.trigger, one.subject) == (trigger, subject.name)), None
    )


def start_route(run: Run, trigger: str, subject: RecordRow) -> LegRow:
    """Start a trigger's route for a record, once for each revision."""
    leg = leg_of(run, trigger, subject)
    if leg is None:
        leg = LegRow(run_id=run.row.id, trigger=trigger, subject=subject.name, subject_hash=subject.hash)
        run.session.add(leg)
        run.session.flush()
        run.legs[leg.id] = leg
    if leg.subject_hash != subject.hash:
        leg.finished = False
        for step in run.attempts.values():
            if step.leg_id == leg.id:
                # Its work, and any note on it, were about another revision.
                step.state, step.remark = "replaced", None
    leg.subject_hash = subject.hash
    return leg


def add_attempt(run: Run, leg: LegRow, position: int, slot: Slot) -> StepRow:
    """Add a new attempt at a step. It is queued, unless the run is stopped or a person must go on first."""
    may_run = run.row.state == "active" or run.in_background(leg)
    step = StepRow(
        run_id=run.row.id,
        leg_id=leg.id,
        name=slot.name,
        attempt=max((step.attempt for step in run.attempts_at(leg.id, slot.name)), default=0) + 1,
        position=position,
        agent=slot.agent.name if slot.agent else None,
        task=slot.task,
        fixes=list(slot.fixes),
        state="held" if slot.held else "queued" if may_run else "paused",
        says=slot.held,
        afresh=False,
    )
    run.session.add(step)
    run.session.flush()
    run.attempts[step.id] = step
    run.to_enqueue.append(step)
    leg.finished = False
    return step


def _first_attempt(run: Run, leg: LegRow, position: int, slot: Slot) -> StepRow:
    """Add the attempt, and end it at once if its agent has no work, which needs no worker to find out."""
    step, agent = add_attempt(run, leg, position, slot), slot.agent
    subject = run.read(run.records[leg.subject])
    if isinstance(agent, Checker) and not isinstance(subject, agent.also_reads):
        earlier = [one.state for one in run.steps(leg) if one.position < position]
        has_work = set(earlier) != {"idle"}
    else:
        has_work = not agent or agent.takes(subject, run.project.has)
    if step.state == "queued" and not has_work:
        step.state, step.finished_at = "idle", time.time()
        run.log_step(step, "idle")
    return step


def blockers(run: Run, leg_id: int, names: list[str]) -> list[RecordRow]:
    """Return what these steps found that has to be fixed."""
    rows = [row for name in names for row in run.made_by(leg_id, name)]
    return [row for row in rows if row.state not in ("rejected", "retired") and run.read(row).blocks]


def _open_cards(run: Run) -> None:
    """Open the card of each draft whose checks have settled, or set it aside."""
    unsettled = {leg.id: _unsettled_checkers(run, leg) for leg in run.legs.values()}
    places = count(1 + max((row.place or 0 for row in run.records.values()), default=0))
    card_views = CardViews(run)
    for row in run.records.values():
        if row.state not in UNDECIDED or row.leg_id is None:
            continue
        card_view = card_views.undecided(row)
        if any(checks(checker, card_view.record) for checker in unsettled[row.leg_id]):
            _assign_changed(row, state="checking", weight="minor" if run.dormant else row.weight)
            continue
        gate = run.routing.gates.get(type(card_view.record))
        # Once a gate, always a gate: an edit that clears a warning is no approval.
        _assign_changed(row, gate=row.gate or bool(gate and gate(card_view.warnings)))
        weight = "minor" if run.dormant else card_view.weight
        _assign_changed(row, state="aside" if card_view.set_aside else "open", weight=weight)
        if row.state == "open" and row.place is None:
            row.place = next(places)


def _note_waiting_times(run: Run) -> None:
    """Record since when each gate has waited. Manual runs and cancelled tasks remind nobody."""
    silent = run.manual or (run.options.one_leg_at_a_time and run.row.state != "active")
    waiting = set() if silent else set(run.waits_at)
    for row in run.records.values():
        _assign_changed(row, waits_since=(row.waits_since or time.time()) if row in waiting else None)


def _assign_changed(row: RecordRow, **values: object) -> None:
    """Assign only the values that differ, as a flush examines every row that was assigned to."""
    for column, value in values.items():
        if getattr(row, column) != value:
            setattr(row, column, value)


def _unsettled_checkers(run: Run, leg: LegRow) -> list[AnyAgent]:
    if leg.finished:
        return []
    settled = {step.agent: step.state not in BUSY or run.late_check(step) for step in run.steps(leg)}
    return [checker for checker in run.checkers(leg) if not settled.get(checker.name)]


def walk(run: Run, leg: LegRow) -> None:
    """Stop the leg's steps if its source no longer stands, and otherwise start the next stage that is due."""
    source_is_current = run.source_is_current(leg)
    for step in run.steps(leg):
        if leg.trigger == WRITE and step.state == "running":
            return  # It looks for itself before it sends, and what it has sent must be recorded.
        if run.orphaned(step) and step.state in UNFINISHED:
            step.state = "replaced"
        elif not source_is_current and step.state in (*BUSY, "failed", "asking", "held"):
            step.state, step.says = "skipped", outdated_reason(run, leg)
        elif source_is_current and step.state == "skipped" and not isinstance(run.agent(step), Checker):
            step.state = "replaced"
    if not source_is_current:
        return
    steps = {step.name: step for step in run.steps(leg)}

    def needs_fixing(fixer: Slot) -> bool:
        # A fix that has begun stays in the route, whatever becomes of its blockers.
        if (begun := steps.get(fixer.name)) and begun.state != "held":
            return begun.state != "waived"
        found = bool(blockers(run, leg.id, list(fixer.fixes)))
        if begun and not found:
            begun.state = "replaced"
        return found

    route, subject = run.routing.route(leg.trigger), run.read(run.records[leg.subject])
    stages = iter([[Slot(WRITE, None)]]) if leg.trigger == WRITE else _stages(route, subject, needs_fixing)
    stopped = False
    for position, stage_slots in enumerate(stages):
        # Whatever was drafted before a stop is still checked, so that its cards can open.
        slots = [slot for slot in stage_slots if not stopped or isinstance(slot.agent, Checker)]
        current = [steps.get(slot.name) or _first_attempt(run, leg, position, slot) for slot in slots]
        for step in current:
            step.position = position  # A release may have moved it.
        if any(step.state in BUSY for step in current):
            return
        stopped = stopped or not all(_passed(run, step) for step in current)
    leg.finished = not stopped


def outdated_reason(run: Run, leg: LegRow) -> str:
    """Return why a leg whose source no longer stands was not finished."""
    return f"{run.stale(run.subject) or leg.subject} was withdrawn or revised first."


def _passed(run: Run, step: StepRow) -> bool:
    """Return whether the route may go on after this step. A failed check is only a warning on the cards."""
    excused = isinstance(run.agent(step), Checker) and step.state in ("failed", "skipped")
    ended = step.state in ("done", "idle", "declined") or excused
    return ended and not (rejected_foundation(run, step) or unmet_prerequisite(run, step))


def unmet_prerequisite(run: Run, step: StepRow) -> RecordRow | None:
    """Return a result of this step that must be approved before its route goes on, and is not."""
    unapproved = (row for row in run.records.values() if row.step_id == step.id and row.state != "approved")
    return next((row for row in unapproved if run.read(row).prerequisite), None)


def rejected_foundation(run: Run, step: StepRow) -> RecordRow | None:
    """Return a rejected result of this step that the rest of its route would rest on."""
    rejected = (row for row in run.records.values() if row.step_id == step.id and row.state == "rejected")
    return next((row for row in rejected if run.read(row).on_reject == "stop"), None)


def require_latest(run: Run, step: StepRow) -> None:
    """Refuse to take a step back if the run is over, or if a later leg has been built on it."""
    if run.ended:
        raise Refused("This run is over.")
    later = (leg for leg in run.legs.values() if leg.id > step.leg_id and leg.trigger != WRITE)
    if (
        run.options.one_leg_at_a_time
        and step.agent
        and (leg := next((leg for leg in later if run.source_is_current(leg)), None))
    ):
        raise Refused(f"{leg.subject} has been approved since, and rests on this. Withdraw that first.")


def require_idle(run: Run, row: RecordRow) -> None:
    """Refuse to start another leg of a one-leg-at-a-time run while an earlier one is unfinished."""
    for step in run.steps() if run.options.one_leg_at_a_time else ():
        if step.leg_id == row.leg_id or run.legs[step.leg_id].subject == row.name:
            continue
        if step.state in UNFINISHED:
            raise Refused(f"{run.title(step)} has to finish first.")


def upcoming(run: Run, leg: LegRow) -> list[Slot]:
    """Return the steps that are still to start, if nothing more needs fixing."""
    if leg.finished or not run.source_is_current(leg):
        return []
    begun = {step.name: step.state for step in run.steps(leg)}
    route, subject = run.routing.route(leg.trigger), run.read(run.records[leg.subject])
    stages = _stages(route, subject, lambda fixer: begun.get(fixer.name, "waived") != "waived")
    return [slot for stage_slots in stages for slot in stage_slots if slot.name not in begun]


def _stages(route: Route, subject: Record, needs_fixing: Callable[[Slot], bool]) -> Iterator[list[Slot]]:
    """Yield each group of steps that run side by side. It is lazy, as a group may depend on the last one."""
    for part in route:
        if isinstance(part, Each):
            for task in range(len(getattr(subject, part.field))):
                yield [Slot(f"{part.agent.name} task {task + 1}", part.agent, task=task)]
        elif isinstance(part, Fix):
            yield from _rounds(part, needs_fixing)
        else:
            yield [Slot(agent.name, agent) for agent in side_by_side(part)]


def _rounds(fix: Fix, needs_fixing: Callable[[Slot], bool]) -> Iterator[list[Slot]]:
    """Yield the checks and fixes of a fix loop, until a round of checks finds nothing."""
    for number in count(1):
        for stage in fix.checks:
            stage_slots = [Slot(f"{agent.name} round {number}", agent) for agent in side_by_side(stage)]
            yield stage_slots
            held = f"There are still blockers after {number - 1} fix rounds." if number > fix.rounds else None
            found_by = tuple(slot.name for slot in stage_slots)
            fixer = Slot(f"{fix.by.name} after {found_by[0]}", fix.by, fixes=found_by, held=held)
            if needs_fixing(fixer):
                yield [fixer]
                break
        else:
            return
