"""Moves a run from one route to another, keeping all the work that the two have in common."""

from collections.abc import Sequence

from agents.base import Checker
from agents.records import Note
from bot.engine.card_views import checks
from bot.engine.results import retire
from bot.engine.run import Run
from bot.routing import AnyAgent, agents_in, stages
from bot.store.tables import RecordRow, StepRow


def reroute(run: Run, trigger: str) -> None:
    """Switch the first leg's route. A finished step stays finished, so going back only restores drafts."""
    leg = run.first_leg
    if trigger == leg.trigger:
        return
    before, route = agents_in(run.routing.route(leg.trigger)), run.routing.route(trigger)
    positions = {agent: position for position, stage in enumerate(stages(route)) for agent in stage}
    leg.trigger, leg.finished = trigger, False
    dropped: list[RecordRow] = []
    restored: list[RecordRow] = []
    for step in run.steps(leg):
        if (agent := run.agent(step)) not in positions:
            dropped += _drop(run, step)
            continue
        step.position = positions[agent]
        if agent not in before:
            restored += _restore(run, step)
    begun = {run.agent(step) for step in run.steps(leg)}
    added = [agent for agent in positions if agent not in begun]
    for step in run.steps(leg):
        if run.agent(step) in positions and _outdated(run, step, added, restored, dropped):
            step.state = "replaced"
            retire(run, run.made_by(leg.id, step.name))


def _drop(run: Run, step: StepRow) -> list[RecordRow]:
    """Take a step that the new route lacks out of the run, and return the drafts that go with it."""
    if step.state != "done":
        step.state = "replaced"
    # A card that was approved or rejected once, and is open again, is people's too.
    drafts = [row for row in run.made_by(step.leg_id, step.name) if not row.reviews]
    retire(run, drafts)
    return [row for row in drafts if row.state == "retired"]


def _restore(run: Run, step: StepRow) -> list[RecordRow]:
    """Bring back a step's drafts, and return them. Those of earlier attempts stay retired."""
    drafts = [row for row in run.records.values() if row.step_id == step.id and row.state == "retired"]
    for row in drafts:
        row.state = "checking"
    return drafts


def _outdated(
    run: Run,
    step: StepRow,
    added: Sequence[AnyAgent],
    restored: Sequence[RecordRow],
    dropped: Sequence[RecordRow],
) -> bool:
    """Return whether it is a check that missed a draft, or set one aside in favour of one that is gone."""
    checker = run.agent(step)
    if not isinstance(checker, Checker):
        return False
    made = (run.read(row) for row in run.records.values() if row.step_id == step.id)
    notes = {note.about.id: note for note in made if isinstance(note, Note)}
    unseen = (run.read(row) for row in restored if row.name not in notes)
    reasons = [note.set_aside for id, note in notes.items() if _is_aside(run, id) and note.set_aside]
    return (
        any(issubclass(kind, checker.checks) for agent in added for kind in agent.produces)
        or any(checks(checker, draft) and not draft.set_aside for draft in unseen)
        or any(row.name in reason for row in dropped for reason in reasons)
    )


def _is_aside(run: Run, name: str) -> bool:
    return name in run.records and run.records[name].state == "aside"
