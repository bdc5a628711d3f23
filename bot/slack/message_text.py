"""Reads Slack's messages: their words, their buttons, and a thread as a transcript."""

import re
from collections.abc import Iterable, Iterator

from agents.records.transcript import THREAD, Line, Transcript
from agents.text.credentials import kinds_in
from bot.slack import blocks as b
from bot.slack.api import Payload
from bot.slack.services import SlackServices
from bot.transcripts.lines import lines_of
from bot.transcripts.turns import Turn

WRITTEN = (None, "thread_broadcast", "file_share", "me_message")
"""The subtypes of the messages that people write."""


def controls_of(message: Payload) -> Iterator[Payload]:
    """Yield a message's controls, with the buttons that a menu stands for in its place."""
    for block in message.get("blocks", ()):
        for control in [block["accessory"]] if "accessory" in block else block.get("elements", ()):
            if control.get("type") == "overflow":
                yield from map(b.button_behind, control["options"])
            else:
                yield control


def full_text(message: Payload) -> str:
    """Return all that a message says. An app's alert often has little or nothing in its `text`."""
    if message.get("subtype") == "tombstone":
        return ""
    # A person's blocks only repeat their text.
    parts = [message.get("text"), *(_in_blocks(message) if message.get("bot_id") else ())]
    for attached in message.get("attachments", ()):
        fields = (f"{one.get('title', '')}: {one.get('value', '')}" for one in attached.get("fields", ()))
        said = [*map(attached.get, ("pretext", "title", "text")), *fields, *_in_blocks(attached)]
        parts += said if any(said) else [attached.get("fallback")]
    return "\n".join(dict.fromkeys(filter(None, parts)))


def _in_blocks(holder: Payload) -> Iterator[str]:
    for block in holder.get("blocks", ()):
        if block.get("type") != "actions":
            yield from _text_in(block)


def _text_in(part: Payload) -> Iterator[str]:
    text, inner = part.get("text"), (*part.get("fields", ()), *part.get("elements", ()))
    if isinstance(text, dict):
        yield from _text_in(text)
    elif words := text or part.get("url"):
        yield words
    lines = (line for one in inner for line in _text_in(one))
    if part.get("type") in ("rich_text_section", "rich_text_preformatted", "rich_text_quote"):
        yield "".join(lines)
    else:
        yield from lines


def plain_text(services: SlackServices, text: str) -> str:
    """Return Slack's markup as plain text, with names for mentions and links as they were typed."""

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


def author_of(services: SlackServices, message: Payload) -> str:
    if user := message.get("user"):
        return services.engine.frontend.name_of(user)
    return str(message.get("username") or message.get("bot_profile", {}).get("name") or "An app")


def is_from_person(message: Payload) -> bool:
    """Return whether a person wrote the message, and not Slack or an app."""
    return message.get("subtype") in WRITTEN and bool(message.get("user")) and not message.get("bot_id")


def as_transcript(turns: dict[str, Turn], picked: str) -> tuple[Transcript, tuple[int, ...]]:
    """Return a transcript of messages, which are keyed by time, and the line numbers of the picked one."""
    lines: list[Line] = []
    chosen: tuple[int, ...] = ()
    for ts, turn in turns.items():
        first = len(lines) + 1
        lines += [line.model_copy(update={"n": n}) for n, line in enumerate(lines_of([turn]), first)]
        if ts == picked:
            chosen = tuple(range(first, len(lines) + 1))
    return Transcript(format=THREAD, lines=tuple(lines)), chosen


def warn_authors_of_credentials(
    services: SlackServices, channel: str, messages: Iterable[Payload], but: str
) -> None:
    """Warn the authors of messages that hold credentials. The user `but` is told in the thread instead."""
    for message in filter(is_from_person, messages):
        if message["user"] != but and (kinds := kinds_in(plain_text(services, message.get("text") or ""))):
            services.inbox.note_credentials(message["user"], channel, message["ts"], kinds)
