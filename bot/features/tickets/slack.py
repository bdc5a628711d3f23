"""What tickets add to cards in Slack."""

from agents.project.ticket_writer import ticket_writer
from agents.records.item import Item
from agents.records.ticket import Ticket
from agents.text import counted
from bot.engine.card_views import CardView
from bot.engine.run import Run
from bot.engine.walk import leg_of
from bot.features.tickets.offers import with_offers
from bot.features.tickets.policy import given_back
from bot.routing import Approved, name_of
from bot.slack import blocks as b
from bot.slack.blocks import Block
from bot.slack.card_controls import CardHook, can_be_built_on, is_private
from bot.slack.feature import SlackFeature
from bot.store.tables import StepRow


class SourceCard(CardHook):
    """Says why an approved item, such as a requirement, got no ticket, and offers to try again."""

    def buttons(self, run: Run, card_view: CardView, usual: list[Block]) -> list[Block]:
        step = _refusal(run, card_view)
        if step and run.row.state == "active" and can_be_built_on(run, card_view) and not is_private(run):
            return [*usual, b.button("Make ticket", "again", run.row.id, step.id)]
        return usual

    def footnotes(self, run: Run, card_view: CardView, usual: list[Block]) -> list[Block]:
        step = _refusal(run, card_view)
        return [*usual, b.plain(f"No ticket was drafted. {step.says}")] if step else usual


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


def _refusal(run: Run, card_view: CardView) -> StepRow | None:
    """Return the step that says why an approved item got no ticket."""
    leg = leg_of(run, name_of(Approved(type(card_view.record))), card_view.row)
    steps = run.steps(leg) if leg and card_view.row.state == "approved" else ()
    return next(
        (step for step in steps if step.agent == ticket_writer.name and step.state == "idle" and step.says),
        None,
    )


SLACK = SlackFeature(card_hooks={Item: SourceCard(), Ticket: TicketCard()}, before_edit=with_offers)
