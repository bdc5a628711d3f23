"""Works out, from a run's rows and its routes alone, which cards open and which steps start."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import count

from agents.base import Checker
from agents.records import Record, digest
from bot.engine.card_views import CardViews, checks
from bot.engine.routing import AnyAgent, Each, Fix, Route, side_by_side
from bot.engine.run import BUSY, UNDECIDED, UNFINISHED, Check, Refused, Run
from bot.store.links import BUILT_ON
from bot.store.tables import LegRow, RecordRow, StepRow

WRITE = "write"


@dataclass(frozen=True)
class Slot:
    """A place in a route, which one attempt after another may fill."""

    name: str
    agent: AnyAgent | None
    task: int | None = None
    fixes: tuple[str, ...] = ()
    held: str | None = None


def proceed(run: Run) -> None:
    policies = run.policies
    for policy in policies:
        policy.before_walk(run)
    _open_cards(run)
    _time_gates(run)
    if run.ended:
        return
    if run.row.occasion and run.read(run.subject).standing:
        # Here, so that a step's end catches up with whatever changed while it ran.
        renew(run, run.first_leg, run.subject.hash)
    if not run.manual:
        _follow(run)
        for policy in policies:
            policy.before_writes(run)
        for row in list(run.records.values()):
            if type(run.read(row)) in run.routing.writes and run.stands(run.saved(row).ref):
                _write(run, row)
    for leg in run.legs.values():
        if not leg.finished and (run.row.state != "forgotten" or run.in_background(leg)):
            walk(run, leg)


def _follow(run: Run) -> None:
    rows = [row for row in run.records.values() if row.place and not run.read(row).standing]
    decided = [
        (row.name, row.state, row.hash, run.stale(row), _ties(run, row))
        for row in rows
        if any(review.verdict == "approved" for review in row.reviews) and row.kind != Check.kind
    ]
    waiting = sorted({row.kind for row in rows if row.gate and row.state in ("open", "checking")})
    more = [part for policy in run.policies for part in policy.fingerprint(run)]
    state = digest([run.subject.hash, decided, waiting, *more])
    for trigger in run.routing.followers(run.read(run.subject)):
        leg = leg_of(run, trigger, run.subject)
        if leg or decided:
            renew(run, leg or pull(run, trigger, run.subject), state)


def _ties(run: Run, row: RecordRow) -> list[str]:
    return sorted(
        repr(link.plain) for link in run.graph.links(row.name) if link.live and link.relation != BUILT_ON
    )


def renew(run: Run, leg: LegRow, state: str) -> None:
    """Walk a standing route again, unless it has seen this state. Changes that come meanwhile are merged."""
    steps = run.steps(leg)
    if leg.subject_hash == state or any(step.state == "running" for step in steps):
        return
    leg.subject_hash, leg.finished = state, False
    _drop_old_attempts(run, leg)
    for step in steps:
        if step.state != "queued":
            step.state = "replaced"


def _drop_old_attempts(run: Run, leg: LegRow) -> None:
    """Or those of plain code, which left nothing behind, would pile up for as long as the project lasts."""
    in_use = {row.step_id for row in run.records.values()}
    for name in {step.name for step in run.steps(leg) if (agent := run.agent(step)) and not agent.tier}:
        for step in run.attempts_at(leg.id, name)[:-1]:
            if step.finished_at and step.id not in in_use:
                run.session.delete(run.attempts.pop(step.id))


def _write(run: Run, row: RecordRow) -> None:
    """One write of a record at a time, or an earlier revision could land last."""
    leg = leg_of(run, WRITE, row)
    if not (leg and any(step.state == "running" for step in run.steps(leg))):
        pull(run, WRITE, row)


def leg_of(run: Run, trigger: str, subject: RecordRow) -> LegRow | None:
    return next(
        (one for one in run.legs.values() if (one.trigger, one.subject) == (trigger, subject.name)), None
    )


def pull(run: Run, trigger: str, subject: RecordRow) -> LegRow:
    """Set a route off for a record, once per revision."""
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


def attempt(run: Run, leg: LegRow, position: int, slot: Slot) -> StepRow:
    goes = run.row.state == "active" or run.in_background(leg)
    step = StepRow(
        run_id=run.row.id,
        leg_id=leg.id,
        name=slot.name,
        attempt=max((step.attempt for step in run.attempts_at(leg.id, slot.name)), default=0) + 1,
        position=position,
        agent=slot.agent.name if slot.agent else None,
        task=slot.task,
        fixes=list(slot.fixes),
        state="held" if slot.held else "queued" if goes else "paused",
        says=slot.held,
        afresh=False,
    )
    run.session.add(step)
    run.session.flush()
    run.attempts[step.id] = step
    run.new_steps.append(step)
    leg.finished = False
    return step


def blockers(run: Run, leg_id: int, names: list[str]) -> list[RecordRow]:
    rows = [row for name in names for row in run.made_by(leg_id, name)]
    return [row for row in rows if row.state not in ("rejected", "retired") and run.read(row).blocks]


def _open_cards(run: Run) -> None:
    unsettled = {leg.id: _unsettled_checkers(run, leg) for leg in run.legs.values()}
    places = count(1 + max((row.place or 0 for row in run.records.values()), default=0))
    card_views = CardViews(run)
    for row in run.records.values():
        if row.state not in UNDECIDED or row.leg_id is None:
            continue
        card_view = card_views.undecided(row)
        if any(checks(checker, card_view.record) for checker in unsettled[row.leg_id]):
            _set(row, state="checking")
            continue
        gate = run.routing.gates.get(type(card_view.record))
        # Once a gate, always a gate: an edit that clears a warning is no approval.
        _set(row, gate=row.gate or bool(gate and gate(card_view.warnings)))
        _set(row, state="aside" if card_view.set_aside else "open")
        if row.state == "open" and row.place is None:
            row.place = next(places)


def _time_gates(run: Run) -> None:
    """Nobody is reminded of a trial, or of a task that has been cancelled."""
    dormant = run.manual or (run.long and run.row.state != "active")
    waiting = () if dormant else run.waits_at
    for row in run.records.values():
        _set(row, waits_since=(row.waits_since or time.time()) if row in waiting else None)


def _set(row: RecordRow, **values: object) -> None:
    """Only those that differ. The next flush examines every row that was assigned to, changed or not."""
    for column, value in values.items():
        if getattr(row, column) != value:
            setattr(row, column, value)


def _unsettled_checkers(run: Run, leg: LegRow) -> list[AnyAgent]:
    if leg.finished:
        return []
    steps = run.steps(leg)
    # Until early drafts are confirmed, every check may have to be made again.
    over = () if any(map(run.handed_in, steps)) else steps
    settled = {step.agent: step.state not in BUSY or run.late_check(step) for step in over}
    return [checker for checker in run.checkers(leg) if not settled.get(checker.name)]


def walk(run: Run, leg: LegRow) -> None:
    source_is_current = run.source_is_current(leg)
    for step in run.steps(leg):
        if leg.trigger == WRITE and step.state == "running":
            return  # It looks for itself before it sends, and what it has sent must be recorded.
        if run.orphaned(step) and step.state in UNFINISHED:
            step.state = "replaced"
        elif not source_is_current and step.state in (*BUSY, "failed", "asking", "held"):
            step.state, step.says = "skipped", overtaken(run, leg)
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
    waves = iter([[Slot(WRITE, None)]]) if leg.trigger == WRITE else _waves(route, subject, needs_fixing)
    stopped = False
    for position, wave in enumerate(waves):
        # Whatever was drafted before a stop is still checked, so that its cards can open.
        slots = [slot for slot in wave if not stopped or isinstance(slot.agent, Checker)]
        current = [steps.get(slot.name) or attempt(run, leg, position, slot) for slot in slots]
        for step in current:
            step.position = position  # A release may have moved it.
        if any(step.state in BUSY and not run.handed_in(step) for step in current):
            return
        stopped = stopped or not all(_passed(run, step) for step in current)
    leg.finished = not stopped


def overtaken(run: Run, leg: LegRow) -> str:
    return f"{run.stale(run.subject) or leg.subject} was withdrawn or revised first."


def _passed(run: Run, step: StepRow) -> bool:
    """A check that could not be made is a warning on the cards, and holds nothing up."""
    excused = isinstance(run.agent(step), Checker) and step.state in ("failed", "skipped")
    return (step.state in ("done", "idle", "declined") or excused) and not undermined(run, step)


def undermined(run: Run, step: StepRow) -> RecordRow | None:
    """A rejected result of this step that the rest of its route would rest on."""
    rejected = (row for row in run.records.values() if row.step_id == step.id and row.state == "rejected")
    return next((row for row in rejected if run.read(row).on_reject == "stop"), None)


def require_latest(run: Run, step: StepRow) -> None:
    """A branch is built leg upon leg, so only its newest leg can be taken back."""
    if run.ended:
        raise Refused("This run is over.")
    later = (leg for leg in run.legs.values() if leg.id > step.leg_id and leg.trigger != WRITE)
    if run.long and step.agent and (leg := next((leg for leg in later if run.source_is_current(leg)), None)):
        raise Refused(f"{leg.subject} has been approved since, and rests on this. Withdraw that first.")


def require_idle(run: Run, row: RecordRow) -> None:
    """More work on a branch can start only once the last is over."""
    for step in run.steps() if run.long else ():
        if step.leg_id == row.leg_id or run.legs[step.leg_id].subject == row.name:
            continue
        if step.state in UNFINISHED:
            raise Refused(f"{run.title(step)} has to finish first.")


def upcoming(run: Run, leg: LegRow) -> list[Slot]:
    """The steps that are still to start, if nothing more needs fixing."""
    if leg.finished or not run.source_is_current(leg):
        return []
    begun = {step.name: step.state for step in run.steps(leg)}
    route, subject = run.routing.route(leg.trigger), run.read(run.records[leg.subject])
    waves = _waves(route, subject, lambda fixer: begun.get(fixer.name, "waived") != "waived")
    return [slot for wave in waves for slot in wave if slot.name not in begun]


def _waves(route: Route, subject: Record, needs_fixing: Callable[[Slot], bool]) -> Iterator[list[Slot]]:
    """The groups of steps that run side by side. Lazy, because each may depend on how the last went."""
    for part in route:
        if isinstance(part, Each):
            for task in range(len(getattr(subject, part.field))):
                yield [Slot(f"{part.agent.name} task {task + 1}", part.agent, task=task)]
        elif isinstance(part, Fix):
            yield from _rounds(part, needs_fixing)
        else:
            yield [Slot(agent.name, agent) for agent in side_by_side(part)]


def _rounds(fix: Fix, needs_fixing: Callable[[Slot], bool]) -> Iterator[list[Slot]]:
    for number in count(1):
        for stage in fix.checks:
            wave = [Slot(f"{agent.name} round {number}", agent) for agent in side_by_side(stage)]
            yield wave
            held = f"There are still blockers after {number - 1} fix rounds." if number > fix.rounds else None
            found_by = tuple(slot.name for slot in wave)
            fixer = Slot(f"{fix.by.name} after {found_by[0]}", fix.by, fixes=found_by, held=held)
            if needs_fixing(fixer):
                yield [fixer]
                break
        else:
            return
