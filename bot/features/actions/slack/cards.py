"""What an action's card has beyond the usual."""

from bot.engine.card_views import CardView
from bot.engine.run import Run
from bot.features.actions.done import can_close
from bot.slack import blocks as b
from bot.slack.blocks import Block
from bot.slack.card_controls import CardHook
from bot.store.tables import RecordRow


class ActionCard(CardHook):
    """Puts Done on the card of an open action."""

    def buttons(self, run: Run, card_view: CardView, usual: list[Block]) -> list[Block]:
        return [done_button(card_view.row), *usual] if can_close(run, card_view.row) else usual


def done_button(action: RecordRow) -> Block:
    return b.button("Done", "done", action.run_id, action.name, action.hash)
