"""Reads a Slack thread as a transcript, and starts the run that logs its decision."""

import datetime as dt
import re
from collections.abc import Iterable

from agents.knowledge.decision_logger import THREAD, Discussion
from agents.records import digest
from agents.records.transcript import Line, Transcript
from agents.text.credentials import kinds_in
from bot.engine import control
from bot.engine.run import Refused
from bot.events.inbox import DecisionRequest, MaskedText
from bot.slack import blocks as b
from bot.slack.api import Declined, Payload
from bot.slack.services import SlackServices
from bot.store.tables import RunRow
from bot.transcripts.lines import lines_of
from bot.transcripts.turns import Kind, Turn

SHORTCUT = "log_decision"


def start(services: SlackServices, key: str, asked: DecisionRequest) -> None:
    try:
        _start(services, key, asked)
    except (Refused, Declined) as refusal:
        services.api.whisper(asked.channel, None, asked.by, b.notice(f"No decision was logged. {refusal}"))


def _start(services: SlackServices, key: str, asked: DecisionRequest) -> None:
    replies = services.api.each("conversations.replies", "messages", channel=asked.channel, ts=asked.thread)
    # Each page begins with the thread's first message.
    messages = {message["ts"]: message for message in replies if _written_by_a_person(message)}
    turns = {
        ts: Turn(
            services.engine.frontend.name_of(message["user"]),
            as_read(services, message["text"]).splitlines(),
            kind=Kind.MESSAGE,
        )
        for ts, message in messages.items()
    }
    tell_authors_of_credentials(services, asked.channel, messages.values(), but=asked.by)
    transcript, chosen = as_transcript(turns, asked.ts)
    if not (lines := transcript.lines):
        raise Refused("No person has written anything in that thread.")
    if not chosen and services.engine.claude is None:
        raise Refused("With no Anthropic key I draft the chosen message, so choose one that a person wrote.")
    discussion = Discussion(
        # Not its first words: an approval publishes the title to the whole project.
        title="Slack thread",
        date=dt.datetime.fromtimestamp(
            max(map(float, messages)), services.members.users.get(asked.by).zone
        ).date(),
        speakers=tuple(transcript.speakers),
        chosen=chosen,
    )
    content = digest([asked.thread, asked.ts, [(line.speaker, line.text) for line in lines]])
    row = RunRow(origin=key, channel=asked.channel, thread=asked.thread, content=content)
    row.started_by, row.state = asked.by, "active"
    started = control.start_once(services.engine, row, discussion, transcript)
    if not started and control.started_before(services.engine, row):
        raise Refused(
            "I have read that thread before for this message, and nobody has written in it since. "
            "For another decision, choose the message that states it."
        )


def tell_authors_of_credentials(
    services: SlackServices, channel: str, messages: Iterable[Payload], but: str
) -> None:
    """Once for each message. Whoever asked for the thread to be read is told in the thread."""
    for message in filter(_written_by_a_person, messages):
        if message["user"] != but and (kinds := kinds_in(as_read(services, message["text"]))):
            found = MaskedText(by=message["user"], where="your message", channel=channel, kinds=kinds)
            services.inbox.store(f"masked {channel} {message['ts']}", found)


def as_transcript(turns: dict[str, Turn], picked: str) -> tuple[Transcript, tuple[int, ...]]:
    """From messages by their times. With it come the lines of the one that was picked."""
    lines: list[Line] = []
    chosen: tuple[int, ...] = ()
    for ts, turn in turns.items():
        first = len(lines) + 1
        lines += [line.model_copy(update={"n": n}) for n, line in enumerate(lines_of([turn]), first)]
        if ts == picked:
            chosen = tuple(range(first, len(lines) + 1))
    return Transcript(format=THREAD, lines=tuple(lines)), chosen


def _written_by_a_person(message: Payload) -> bool:
    spoken = message.get("subtype") in (None, "thread_broadcast", "file_share", "me_message")
    return bool(spoken and message.get("user") and not message.get("bot_id") and message.get("text"))


def as_read(services: SlackServices, text: str) -> str:
    """With names for mentions, and links as they were typed."""

    def shown(markup: re.Match[str]) -> str:
        target, _, label = markup[1].partition("|")
        if target.startswith("@"):
            return f"@{services.engine.frontend.name_of(target[1:])}"
        if target.startswith("#"):
            return f"#{label or 'channel'}"
        if target.startswith("!"):
            return label or f"@{target[1:]}"
        return target if not label else label if label in target else f"{label} ({target})"

    return b.unescape(re.sub(r"<([^<>]+)>", shown, text))
