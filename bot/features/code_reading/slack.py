"""Says on an approved requirement's card that its code is being read, or why it was not."""

from agents.project.code_reader import code_reader
from agents.records.requirement import Requirement
from bot.engine.card_views import CardView
from bot.engine.run import WORKING, Run
from bot.engine.walk import leg_of
from bot.routing import Approved, name_of
from bot.slack import blocks as b
from bot.slack.blocks import Block
from bot.slack.card_controls import CardHook, can_be_built_on
from bot.slack.feature import SlackFeature
from bot.store.tables import StepRow

AGAIN = "Read the code"
CAUSE_LENGTH = 400


class CodeCard(CardHook):
    def buttons(self, run: Run, card_view: CardView, usual: list[Block]) -> list[Block]:
        step = _reading(run, card_view)
        if step and _may_read_again(run, step):
            return [*usual, b.button(AGAIN, "again", run.row.id, step.id)]
        return usual

    def footnotes(self, run: Run, card_view: CardView, usual: list[Block]) -> list[Block]:
        step = _reading(run, card_view)
        # Without a key it is declined, and its message already says that it is offline.
        if step and step.says and step.state != "declined":
            offer = f" To try again, choose {AGAIN}." * _may_read_again(run, step)
            return [*usual, b.plain(f"The code was not read. {b.clip(step.says, CAUSE_LENGTH)}{offer}")]
        return [*usual, b.plain("⏳ Reading the code.")] if step and step.state in WORKING else usual


def _reading(run: Run, card_view: CardView) -> StepRow | None:
    leg = leg_of(run, name_of(Approved(Requirement)), card_view.row)
    steps = run.steps(leg) if leg and run.project.has.repository and can_be_built_on(run, card_view) else ()
    return next((step for step in steps if step.agent == code_reader.name), None)


def _may_read_again(run: Run, step: StepRow) -> bool:
    return step.state == "failed" and run.row.state == "active"


SLACK = SlackFeature(card_hooks={Requirement: CodeCard()})
