"""What an action's card has beyond the usual."""

from bot.engine.card_views import CardView
from bot.engine.run import Run
from bot.features.actions.done import can_close, closure_of
from bot.features.actions.ownership import action_in, who_has
from bot.slack import blocks as b
from bot.slack.blocks import Block
from bot.slack.card_controls import CardHook
from bot.store.tables import RecordRow


class ActionCard(CardHook):
    """Puts Done on the card of an approved action that is still open, and says what its owner has said."""

    def buttons(self, run: Run, card_view: CardView, usual: list[Block]) -> list[Block]:
        row = card_view.row
        return [done_button(row), *usual] if row.state == "approved" and can_close(run, row) else usual

    def footnotes(self, run: Run, card_view: CardView, usual: list[Block]) -> list[Block]:
        row = card_view.row
        if closure_of(run, row.name):
            return [*usual, b.plain("Done.")]
        if owner := who_has(run, row, "accepted"):
            return [*usual, b.ours(f"Accepted by <@{owner}>.")]
        if named := who_has(run, row, "declined"):
            said = "Handed on by" if action_in(run, row).owner else "“Not mine”, says"
            return [*usual, b.ours(f"{said} <@{named}>.")]
        return usual


def done_button(action: RecordRow) -> Block:
    return b.button("Done", "done", action.run_id, action.name, action.hash)
