"""Actions in Slack: each owner's messages, their section of Home, and their cards' own buttons."""

from agents.records.minutes import Action
from bot.features.actions.slack import buttons, delivery, direct_message, home, reminding, switch
from bot.features.actions.slack.cards import ActionCard
from bot.slack.feature import SlackFeature

SLACK = SlackFeature(
    card_hooks={Action: ActionCard()},
    direct_messages=direct_message.messages,
    loops={
        delivery.release_due: delivery.SECONDS,
        reminding.add_owed: reminding.LOOK_SECONDS,
        reminding.draw_outdated: reminding.DRAW_SECONDS,
    },
    verbs={switch.VERB: switch.on_command},
    direct_verbs=[switch.VERB],
    help={65: "`/countersign messages off`  stop my direct messages about your actions; `on` starts them"},
    buttons=buttons.BUTTONS,
    forms=buttons.FORMS,
    home=home.section,
)
