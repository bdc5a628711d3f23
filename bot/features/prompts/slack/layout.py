"""The thread of an edit to a prompt, and the card of a prompt change."""

from agents.records.prompt_change import PromptChange
from bot.engine.card_views import CardView
from bot.engine.run import Run
from bot.slack.card_controls import CardHook
from bot.slack.layouts import OccasionLayout
from bot.slack.parts import Parts, documents


class PromptEditLayout(OccasionLayout):
    def messages(self) -> Parts:
        changes = [view for view in self.cards if isinstance(view.record, PromptChange)]
        return super().messages() | documents(changes)


class PromptChangeCard(CardHook):
    def withdraw_warning(self, run: Run, card_view: CardView, usual: str) -> str:
        if isinstance(card_view.record, PromptChange) and card_view.record.in_pull:
            return usual
        name = card_view.row.name
        return f"{name} will count as rejected. Where it is in force, the wording before comes back."

    def explanation(self, run: Run, card_view: CardView, usual: list[str]) -> list[str]:
        return [f"Approve {card_view.card.does}."]
