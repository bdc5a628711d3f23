"""A proposal's card in Slack: Apply and Dismiss, in place of Approve and Reject."""

from agents.records import Ref
from agents.records.proposal import Proposal, Start
from bot.engine.card_views import CardView
from bot.engine.run import Run
from bot.features.proposals import applying
from bot.features.proposals.action_appliers import ActionButtons
from bot.features.proposals.appliers import appliers
from bot.service import Permission
from bot.slack import blocks as b
from bot.slack.blocks import Block
from bot.slack.card_controls import CardHook, by
from bot.slack.feature import SlackFeature
from bot.slack.interactions import RunButton, RunClick

ENDINGS = {"applied": "✅ *Applied*", "stopped": "Apply was pressed", "dismissed": "Dismissed"}


class ProposalCard(CardHook):
    def buttons(self, run: Run, card_view: CardView, usual: list[Block]) -> list[Block]:
        if not _proposal(card_view).is_open:
            return []
        value = run.row.id, card_view.row.name, card_view.row.hash
        return [b.button("Apply", "apply", *value, style="primary"), b.button("Dismiss", "dismiss", *value)]

    def explanation(self, run: Run, card_view: CardView, usual: list[str]) -> list[str]:
        proposal = _proposal(card_view)
        effects = dict.fromkeys(change.effect for change in proposal.changes if change.effect)
        return list(effects) if proposal.is_open else []

    def footnotes(self, run: Run, card_view: CardView, usual: list[Block]) -> list[Block]:
        proposal, person = _proposal(card_view), card_view.row.author
        if not (proposal.ending and person):
            return []
        started = {one.channel for one in proposal.changes if isinstance(one, Start) and proposal.outcome}
        return [by(ENDINGS[proposal.ending], person), *(b.ours(f"See <#{one}>.") for one in sorted(started))]


def _proposal(card_view: CardView) -> Proposal:
    assert isinstance(card_view.record, Proposal)
    return card_view.record


def _seen(click: RunClick) -> Ref:
    name, hash = click.value
    return Ref(id=name, hash=hash)


def slack_feature(action_buttons: ActionButtons) -> SlackFeature:
    known = appliers(action_buttons)

    def apply(click: RunClick) -> None:
        applying.apply(click.service, known, click.run, _seen(click))

    def dismiss(click: RunClick) -> None:
        applying.dismiss(click.service, click.run, _seen(click))

    buttons = {"apply": RunButton(Permission.VIEW, apply), "dismiss": RunButton(Permission.VIEW, dismiss)}
    return SlackFeature(card_hooks={Proposal: ProposalCard()}, buttons=buttons)
