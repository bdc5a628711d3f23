"""The Approve and supersede button, and what cards say of superseded ADRs."""

from agents.records.adr import Adr
from agents.records.adr_mark import AdrMark
from agents.records.minutes import Decision
from bot.engine.card_views import CardView
from bot.engine.run import Run
from bot.features.documents.superseding import approve_and_supersede, supersedable
from bot.service import Permission
from bot.slack import blocks as b
from bot.slack.blocks import Block
from bot.slack.card_controls import CardHook, skipped_by
from bot.slack.feature import SlackFeature
from bot.slack.interactions import RunButton

LABEL = "Approve and supersede"


class DecisionCard(CardHook):
    def buttons(self, run: Run, card_view: CardView, usual: list[Block]) -> list[Block]:
        # A skipped card is only a line, which does not show the conflict.
        if skipped_by(card_view) or not supersedable(run, card_view):
            return usual
        row, (approve, *others) = card_view.row, usual
        supersede = b.button(LABEL, "supersede", row.run_id, row.name, card_view.shown, style="primary")
        return [approve, supersede, *others]

    def explanation(self, run: Run, card_view: CardView, usual: list[str]) -> list[str]:
        if not (adrs := supersedable(run, card_view)):
            return usual
        return [*usual, f"{LABEL} drafts an ADR in the place of {' and '.join(one.label for one in adrs)}."]

    def withdraw_warning(self, run: Run, card_view: CardView, usual: str) -> str:
        assert isinstance(card_view.record, Decision)
        labels = " and ".join(one.label for one in card_view.record.supersedes)
        return f"{usual} It will no longer supersede {labels}." if labels else usual


class AdrCard(CardHook):
    def explanation(self, run: Run, card_view: CardView, usual: list[str]) -> list[str]:
        assert isinstance(card_view.record, Adr)
        marked = [
            one.label for one in card_view.record.supersedes if one.repository == run.project.publish_to
        ]
        return [*usual, f"Its pull request marks {' and '.join(marked)} as superseded."] if marked else usual


class MarkCard(CardHook):
    def stale_advice(self, run: Run, card_view: CardView, usual: str) -> str:
        assert isinstance(card_view.record, AdrMark)
        return f"Close or revert that, so that {card_view.record.label} keeps its status."


SLACK = SlackFeature(
    card_hooks={Decision: DecisionCard(), Adr: AdrCard(), AdrMark: MarkCard()},
    buttons={
        "supersede": RunButton(
            Permission.APPROVE, lambda c: approve_and_supersede(c.service, c.run, c.seen), shows_card=True
        )
    },
)
