"""`/ship` in a terminal. Results go to standard output; progress and questions to standard error."""

import sys
from contextlib import ExitStack
from pathlib import Path

from filelock import FileLock, Timeout

from agents.records import Person
from agents.repositories.installs import approval_of
from agents.ship.recipe_writer import WITHOUT_TESTS, recipe_writer
from agents.text.credentials import kinds_in, masked
from bot.cli import terminal
from bot.cli.folder_project import channel_of, recipe_from_slack, with_project
from bot.engine.card_views import CardView, CardViews
from bot.engine.run import STOPPED, Refused
from bot.features.ship import runs
from bot.features.ship.recipes import rejected_recipe
from bot.features.ship.tasks import task_from
from bot.routing import AnyAgent
from bot.service import SeenCard, Service
from bot.settings import Settings
from bot.store.tables import RunRow, StepRow
from bot.text import printable


def ship(
    settings: Settings, words: str, folder: Path, only: AnyAgent | None = None, base: str | None = None
) -> None:
    """Take a change to a new branch, or raise Refused. The same words again resume a run that was left."""
    folder = folder.resolve()
    channel, recipe = channel_of(folder), recipe_from_slack(settings, folder)
    with (
        terminal.engine_for(
            with_project(settings, channel, folder), patience=terminal.PATIENCE, recipe=recipe
        ) as engine,
        ExitStack() as stack,
    ):
        runs.require_model_and_sandbox(engine)
        task = task_from(engine, channel, _masked(words), base)
        engine.integrations(channel).repository(task.repository).latest(task.base)
        service = terminal.service_for(engine, channel)
        # No dispatcher runs here, so the run is started at once, where Slack stores a request.
        run = runs.ship(engine, RunRow(channel=channel, started_by=service.user), task, only)
        try:
            stack.enter_context(FileLock(settings.home / f"terminal.{run.id}.lock", blocking=False))
        except Timeout:
            raise Refused("That is already under way in another terminal.") from None
        shown: set[tuple[str, str]] = set()
        while _work_then_ask(service, run, shown):
            pass


def _work_then_ask(service: Service, row: RunRow, shown: set[tuple[str, str]]) -> bool:
    """Run steps until a person is needed, and ask them. Return False once there is nothing to ask."""

    def show_results() -> list[CardView]:
        with service.view(row) as run:
            card_views = CardViews(run).all()
        for card_view in card_views:
            if (card_view.row.name, card_view.row.hash) not in shown:
                shown.add((card_view.row.name, card_view.row.hash))
                print(_as_text(card_view), flush=True)
        return card_views

    def progress(steps: str) -> None:
        show_results()
        print(printable(f"{steps}…"), file=sys.stderr, flush=True)

    terminal.drain(service.engine, row.id, progress)
    card_views = show_results()
    with service.view(row) as run:
        steps, gates = run.steps(), [] if run.manual else [gate.name for gate in run.waits_at]
        stopped = {run.title(step): step for step in steps if step.state in STOPPED}
    if stopped:
        _ask_about_step(service, row, *next(iter(stopped.items())))
    elif gates:
        _ask_at_gate(service, row, next(one for one in card_views if one.row.name == gates[0]))
    elif written := [step.says for step in steps if step.agent is None and step.state == "done"]:
        print(f"Ready for a person to review: {written[-1]}")
    return bool(stopped or gates)


def _ask_at_gate(service: Service, run: RunRow, card_view: CardView) -> None:
    row, seen = card_view.row, SeenCard(card_view.row.name, card_view.shown)
    changeable = card_view.record.key is not None
    choices = "y to approve, n to reject" + ", or say what should change" * changeable
    answer = _read(f"{row.name}: {choices}: ", f"{row.name} is not approved.")
    if answer.lower() in ("y", "yes", "approve"):
        service.decide(run, seen, "approved")
    elif answer.lower() in ("n", "no", "reject"):
        service.decide(run, seen, "rejected")
        with service.view(run) as now:
            if recipe := rejected_recipe(now):
                print(_lines(recipe.advice), flush=True)
        raise Refused(f"{row.name} was rejected, so no branch was made.")
    elif answer and changeable and row.step_id:
        service.retry(run, row.step_id, answer)


def _ask_about_step(service: Service, run: RunRow, title: str, step: StepRow) -> None:
    print(_lines(f"{title}: {step.says}"), flush=True)
    left = f"{title} {'failed' if step.state == 'failed' else 'is waiting'}."
    if step.state == "asking":
        approval = approval_of(step.says or "")
        if answer := _read(
            "y to install, or say what to do instead: " if approval else "Your answer: ", left
        ):
            agreed = answer.lower() in ("y", "yes", "install", "approve")
            service.retry(run, step.id, approval if approval and agreed else answer)
        return
    hand_over = step.state == "held" and bool(step.fixes)
    word = "continue" if step.state == "held" else "retry"
    untested = step.agent == recipe_writer.name
    others = "hand over, " * hand_over + f"{WITHOUT_TESTS.lower()}, " * untested
    answer = _read(f"Type {word} with any note, {others}or stop: ", left)
    verb, _, note = answer.partition(" ")
    if verb.lower() == word:
        service.retry(run, step.id, note)
    elif untested and answer.lower() == WITHOUT_TESTS.lower():
        service.retry(run, step.id, WITHOUT_TESTS)
    elif hand_over and answer.lower() == "hand over":
        service.waive(run, step.id)
    elif answer.lower() in ("stop", "n", "no"):
        raise Refused(f"{left} Run the same command to take it up again.")


def _read(question: str, left: str) -> str:
    """Ask, and return the answer. If the input has ended, refuse, saying how the run is `left`."""
    print(question, end="", file=sys.stderr, flush=True)
    if not (line := sys.stdin.readline()):
        print(file=sys.stderr)
        raise Refused(f"{left} Run the same command to take it up again.")
    return _masked(line.strip())


def _masked(typed: str) -> str:
    for kind in kinds_in(typed):
        print(f"countersign: masked {kind}. Rotate it.", file=sys.stderr, flush=True)
    return masked(typed)


def _as_text(card_view: CardView) -> str:
    card = card_view.card
    facts = [f"{label}: {value.name if isinstance(value, Person) else value}" for label, value in card.facts]
    details = [card.text, *(f"- {point}" for point in card.points), *facts, card.code]
    details += [f"Warning: {warning}" for warning in card_view.warnings]
    body = "\n".join(filter(None, details))
    document = [card_view.record.document()] if card_view.row.gate else []
    heading = " · ".join((card_view.row.name, *card.labels))
    return _lines("\n".join(filter(None, (*document, heading, "  " + body.replace("\n", "\n  "))))) + "\n"


def _lines(text: str) -> str:
    return "\n".join(printable(line.expandtabs(4)) for line in text.splitlines())
