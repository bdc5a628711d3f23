"""What a task's thread says and offers while its repository's tests can't run."""

from agents.records.recipe import Recipe
from agents.ship.recipe_writer import WITHOUT_TESTS
from bot.engine.run import Run
from bot.features.ship.recipes import rejected_recipe
from bot.service import Permission
from bot.slack import blocks as b
from bot.slack.blocks import Block, Message
from bot.slack.interactions import RunButton
from bot.slack.parts import Part, Parts
from bot.store.tables import StepRow

NO_EVIDENCE = "Nothing will show that the change works. Its pull request will say so, and wait for approval."

PLAN_WITHOUT_TESTS = RunButton(
    Permission.APPROVE,
    lambda click: click.service.retry(click.run, int(click.value[0]), WITHOUT_TESTS),
    "⏳ It is being planned without tests.",
)


def without_tests_button(step: StepRow) -> Block:
    return b.button(WITHOUT_TESTS, "untested", step.run_id, step.id, confirm=NO_EVIDENCE)


def approval_effect(recipe: Recipe) -> str:
    return f"Approve has these commands run for every change to {recipe.repository}, and planning goes on."


def rejection_notice(run: Run) -> Parts:
    if run.row.state != "active" or not (rejected := rejected_recipe(run)):
        return {}
    step, title = rejected.step, f"🚫 {rejected.row.name} was rejected."
    cause, _, output = rejected.advice.partition("\n\n")
    lead = b.paragraph(b.words(title, "bold"), b.words(f"\n{cause}"))
    buttons = (
        b.button("Retry", "again", run.row.id, step.id, style="primary"),
        b.button("Retry with a note", "redo", run.row.id, step.id),
        without_tests_button(step),
    )
    blocks = [b.rich(lead, *([b.code(output)] if output.strip() else [])), *b.actions(*buttons)]
    return {f"rejected recipe {step.attempt}": Part(Message(title, blocks))}
