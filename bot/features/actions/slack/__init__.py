"""Actions in Slack: their cards' own buttons, and their section of Home."""

from agents.records.minutes import Action
from bot.features.actions.slack import buttons, home
from bot.features.actions.slack.cards import ActionCard
from bot.slack.feature import SlackFeature

SLACK = SlackFeature(card_hooks={Action: ActionCard()}, buttons=buttons.BUTTONS, home=home.section)
