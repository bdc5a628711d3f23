"""What tickets add to cards in Slack."""

from collections.abc import Sequence

from agents.project.backlog_matcher import backlog_matcher
from agents.project.ticket_writer import ticket_writer
from agents.records.item import Item
from agents.records.ticket import Ticket
from agents.text import counted
from bot.engine.card_views import CardView
from bot.engine.run import WORKING, Run
from bot.engine.walk import leg_of
from bot.features.tickets.offers import with_offers
from bot.features.tickets.policy import given_back
from bot.routing import Approved, name_of
from bot.slack import blocks as b
from bot.slack.blocks import Block
from bot.slack.card_controls import CardHook, can_be_built_on, is_private
from bot.slack.feature import SlackFeature
from bot.store.tables import StepRow

UNDER_WAY = {
    ticket_writer.name: "⏳ Drafting its ticket.",
    backlog_matcher.name: "⏳ Comparing with the backlog.",
}


class SourceCard(CardHook):
    """Says that an approved item's ticket is on its way, or why it got none, and offers to try again."""

    def buttons(self, run: Run, card_view: CardView, usual: list[Block]) -> list[Block]:
        step = _refusal(run, card_view)
        if step and run.row.state == "active" and can_be_built_on(run, card_view) and not is_private(run):
            return [*usual, b.button("Make ticket", "again", run.row.id, step.id)]
        return usual

    def footnotes(self, run: Run, card_view: CardView, usual: list[Block]) -> list[Block]:
        if step := _refusal(run, card_view):
            return [*usual, b.plain(f"No ticket was drafted. {step.says}")]
        working = {step.agent for step in _steps(run, card_view) if step.state in WORKING}
        said = (words for agent, words in UNDER_WAY.items() if agent in working and run.project.has.tracker)
        return [*usual, *map(b.plain, said)]


class TicketCard(CardHook):
    """Says that filing sends quotes, and what becomes of the issue when its ticket is withdrawn or stale."""

    def explanation(self, run: Run, card_view: CardView, usual: list[str]) -> list[str]:
        quotes = len(card_view.record.evidence)
        if card_view.row.kind != Ticket.kind or run.manual or not (quotes and usual):
            return usual
        return [usual[0], f"It sends the statement and {counted(quotes, 'quote')} too.", *usual[1:]]

    def withdraw_warning(self, run: Run, card_view: CardView, usual: str) -> str:
        place = run.places.get(card_view.row.name)
        return f"{usual} {place.key} itself stays as it is." if place else usual

    def stale_advice(self, run: Run, card_view: CardView, usual: str) -> str:
        row = card_view.row
        if row.kind == Ticket.kind and (earlier := given_back(run, row)):
            return f"Leave {run.places[row.name].key} open: it goes back to {earlier}."
        return usual


def _steps(run: Run, card_view: CardView) -> Sequence[StepRow]:
    """Return the steps that an item's approval has started."""
    leg = leg_of(run, name_of(Approved(type(card_view.record))), card_view.row)
    return run.steps(leg) if leg and card_view.row.state == "approved" else ()


def _refusal(run: Run, card_view: CardView) -> StepRow | None:
    """Return the step that says why an approved item got no ticket."""
    steps = _steps(run, card_view)
    return next(
        (step for step in steps if step.agent == ticket_writer.name and step.state == "idle" and step.says),
        None,
    )


SLACK = SlackFeature(card_hooks={Item: SourceCard(), Ticket: TicketCard()}, before_edit=with_offers)
