"""Stand-ups in Slack: `/standup`, the direct messages, the forms and the summary."""

from agents.records.standup import RollCall
from bot.events.handlers import Handler
from bot.features.standups.slack import form, listeners, membership, reminders, settings
from bot.features.standups.slack.layout import StandupLayout
from bot.service import Permission
from bot.slack.commands import ShortCommand
from bot.slack.feature import SlackFeature
from bot.slack.interactions import ChannelButton, ChannelForm

SLACK = SlackFeature(
    layouts={RollCall: StandupLayout},
    verbs={"standup": listeners.serve, "stand-up": listeners.serve},
    short_commands=[
        ShortCommand(
            listeners.COMMAND,
            "This channel's stand-up",
            "join | leave | skip | away | back | status | settings",
        )
    ],
    help={20: "`/standup`  join this channel's stand-up, or answer it; `/standup help` says more"},
    handlers=[
        Handler(reminders.StandupDue, reminders.on_due),
        Handler(reminders.TurnChanged, reminders.redraw),
    ],
    refresh_zones=reminders.refresh_zones,
    # Guests take part too, so these need no approver. Their handlers call `require_participant`.
    buttons={"standup": ChannelButton(Permission.VIEW, listeners.on_click)},
    forms={
        form.CALLBACK: ChannelForm(Permission.VIEW, form.save),
        membership.AWAY_CALLBACK: ChannelForm(Permission.VIEW, membership.save_away),
        settings.CALLBACK: ChannelForm(Permission.APPROVE, settings.save),
    },
)
