"""What stand-ups add to Slack."""

from agents.records.standup import RollCall
from bot.events.handlers import Handler
from bot.features.standups.slack import listeners, reminders
from bot.features.standups.slack.summary import StandupLayout
from bot.slack.commands import ShortCommand
from bot.slack.feature import SlackFeature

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
        Handler(reminders.StandupDue, reminders.on_time),
        Handler(reminders.TurnChanged, reminders.redraw),
    ],
    refresh_zones=reminders.refresh_zones,
)
