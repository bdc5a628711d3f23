"""Handles the events of arriving meetings, which need the channel's time zone or a message in it."""

from agents.text import day
from bot.events.handlers import Handler
from bot.features.arrivals import starting
from bot.features.arrivals.events import Arrival, NoTranscript, SourceStopped
from bot.slack import blocks as b
from bot.slack.api import SlackRefusal
from bot.slack.channel_zone import zone_of
from bot.slack.failure_notices import reason_for
from bot.slack.feature import SlackFeature
from bot.slack.services import SlackServices


def _on_arrival(services: SlackServices, key: str, arrival: Arrival) -> None:
    starting.start(services.engine, key, arrival, zone_of(services, arrival.channel))


def _on_give_up(services: SlackServices, key: str, arrival: Arrival, error: Exception) -> None:
    text = f"I couldn't start {arrival.title or 'a meeting'}. {reason_for(error)} Upload its transcript here."
    services.reply(key, arrival.channel, None, b.notice(text))


def _on_no_transcript(services: SlackServices, _: str, meeting: NoTranscript) -> None:
    if meeting.once:
        held = day(meeting.start.astimezone(zone_of(services, meeting.channel)).date())
        text = f"I have nothing to read for {meeting.title}, {held}. {meeting.why}"
        services.reply(meeting.once, meeting.channel, None, b.notice(text))


def _on_stopped(services: SlackServices, key: str, stop: SourceStopped) -> None:
    text = (
        f"❗ Meetings from {stop.service} are not arriving here. {stop.cause}\n"
        "Whoever runs me can check with “countersign doctor”. I will fetch what I missed once it works again."
    )
    try:
        services.reply(key, stop.channel, None, b.notice(text))
    except SlackRefusal:
        # That may be the very cause, which the log and the health check have.
        if services.members.has_bot(stop.channel):
            raise


SLACK = SlackFeature(
    handlers=[
        Handler(Arrival, _on_arrival, on_give_up=_on_give_up),
        Handler(NoTranscript, _on_no_transcript),
        Handler(SourceStopped, _on_stopped),
    ]
)
