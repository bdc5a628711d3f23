"""A run's steps as a short line each: those that have begun, then those to come."""

from collections.abc import Collection, Iterator

from bot.engine.run import UNFINISHED, Run, title_of
from bot.engine.walk import upcoming
from bot.routing import Each
from bot.store.tables import LegRow, StepRow

MARKS = {
    "queued": "⏳",
    "running": "⏳",
    "paused": "⏸️",
    "done": "✅",
    "skipped": "➖",
    "declined": "➖",
    "waived": "➖",
    "failed": "❌",
}
TO_COME = "⬜"
UNDONE = (*UNFINISHED, "declined")


def checklist(run: Run, brief: Collection[int] = ()) -> Iterator[str]:
    """Yield the lines. The `brief` legs show only what is undone, as does one whose card tells the rest."""
    for leg in run.legs.values():
        if run.in_background(leg):
            continue
        if leg.id in brief or (not run.options.one_leg_at_a_time and leg.subject != run.subject.name):
            yield from (_line(run, leg, step) for step in run.steps(leg) if step.state in UNDONE)
            continue
        shown = (step for step in run.steps(leg) if step.state != "idle" and not run.dropped(step))
        yield from (_line(run, leg, step) for step in shown)
        for slot in upcoming(run, leg):
            if slot.agent and not slot.agent.seldom_needed:
                title = title_of(slot.agent, slot.name, bool(slot.fixes))
                yield f"{TO_COME} {title}{_topic(run, leg, slot.task)}"


def _line(run: Run, leg: LegRow, step: StepRow) -> str:
    return f"{_mark(run, step)} {run.title(step)}{_topic(run, leg, step.task)}{_outcome(run, step)}"


def _mark(run: Run, step: StepRow) -> str:
    """Return the step's symbol. One that ran well but found a blocker must not look like a pass."""
    made = [
        run.read(row)
        for row in run.records.values()
        if row.step_id == step.id and row.state in ("open", "approved")
    ]
    if (
        step.state == "done"
        and run.options.one_leg_at_a_time
        and any(record.blocks or record.warnings for record in made)
    ):
        return "❌" if any(record.blocks for record in made) else "⚠️"
    return MARKS.get(step.state, "❓")


def _topic(run: Run, leg: LegRow, task: int | None) -> str:
    each = next((part for part in run.routing.route(leg.trigger) if isinstance(part, Each)), None)
    tasks = getattr(run.read(run.records[leg.subject]), each.field) if each else ()
    title = getattr(tasks[task], "title", None) if task is not None and task < len(tasks) else None
    return f": {' '.join(title.split())[:60]}" if isinstance(title, str) else ""


def _outcome(run: Run, step: StepRow) -> str:
    made = [row for row in run.made_by(step.leg_id, step.name) if row.state != "retired"]
    if step.state == "declined":
        return ": needs Claude"
    if step.state in ("skipped", "waived"):
        return ": not run"
    if step.state == "done" and step.agent and not made:
        return " (no change)" if step.task is not None or step.fixes else ": none"
    return " (offline)" if step.state == "done" and any(row.offline for row in made) else ""
