"""What publishing adds to cards in Slack."""

from dataclasses import replace

from agents.architecture.diagram_updater import diagram_updater
from agents.records.adr import Adr
from bot.engine.card_views import CardView
from bot.engine.run import Run
from bot.slack.card_controls import CardHook, Consequences, is_private
from bot.slack.feature import SlackFeature


class AdrCard(CardHook):
    """Promises no diagram in a private channel, whose words must not reach a repository."""

    def consequences(self, run: Run, card_view: CardView, usual: Consequences) -> Consequences:
        if not is_private(run):
            return usual
        return replace(usual, starts=[agent for agent in usual.starts if agent.name != diagram_updater.name])


SLACK = SlackFeature(card_hooks={Adr: AdrCard()})
