"""Serves Report a bug, in a message's menu. On the bot's own messages, it first asks what is wrong."""

from collections.abc import Sequence
from typing import Literal

from agents.code.runner_output import uncoloured
from bot.engine.run import Refused
from bot.events.handlers import Event
from bot.features.bugs import runs
from bot.service import Permission
from bot.slack import blocks as b
from bot.slack import modals
from bot.slack.api import Payload, SlackRefusal
from bot.slack.blocks import Block
from bot.slack.failure_notices import Request, request_handler
from bot.slack.feature import SlackFeature
from bot.slack.forms import NONE, Invalid, field, menu, text_box
from bot.slack.interactions import ChannelForm, Submission
from bot.slack.message_text import (
    as_transcript,
    author_of,
    controls_of,
    full_text,
    plain_text,
    warn_authors_of_credentials,
)
from bot.slack.modal_opening import open_modal
from bot.slack.services import SlackServices
from bot.slack.shortcuts import Shortcut, ShortcutUse
from bot.store.tables import RunRow
from bot.transcripts.turns import Kind, Turn

SHORTCUT = "report_bug"
TYPED = "typed"
"""The key, in place of a message's timestamp, of what was typed into the form."""
MAX_MESSAGES = 100


class BugReport(Event):
    """Someone reported a message as a bug."""

    event: Literal["bug"] = "bug"
    channel: str
    thread: str
    ts: str
    by: str
    bot: str
    """The bot's own user id."""
    words: str | None = None
    """What they typed into the form, if they were shown it."""
    card: str | None = None


def _on_shortcut(services: SlackServices, use: ShortcutUse) -> str | None:
    channel, message, service = use.channel, use.message, services.service(use.user, use.channel)

    def form() -> Block:
        service.require(Permission.START)
        return _form(
            (channel, use.thread, message["ts"], use.bot), _cards(services, channel, use.thread, message)
        )

    if message.get("user") == use.bot or not full_text(message).strip():
        open_modal(services.api, use.trigger, form)
        return None
    service.require(Permission.START)
    asked = BugReport(channel=channel, thread=use.thread, ts=message["ts"], by=use.user, bot=use.bot)
    services.inbox.store(f"bug {use.trigger}", asked)
    return "I am reading it. The result will appear in its thread."


def _on_submit(form: Submission) -> None:
    thread, ts, bot, *only = form.value
    if not (words := form.values["text"]):
        raise Invalid("text", "Say what is wrong.")
    card = next((name for name in (*only, form.values.get("card")) if name != NONE), None)
    channel, user = form.service.channel, form.service.user
    asked = BugReport(channel=channel, thread=thread, ts=ts, by=user, bot=bot, words=words, card=card)
    form.services.inbox.store(f"bug {form.view}", asked)


def _form(where: Sequence[str], cards: dict[str, str]) -> Block:
    blocks = [field("text", "What is wrong?", text_box(multiline=True), hint="And what did you expect?")]
    if len(cards) > 1:
        blocks.insert(
            0, field("card", "Which card?", menu({**cards, NONE: "None of these, or one is missing"}))
        )
    blocks.append(b.context(b.plain("The result will appear in the thread, and may quote what you write.")))
    return modals.form(
        "Report a bug", "Report", SHORTCUT, (*where, *(cards if len(cards) == 1 else ())), blocks
    )


def _cards(services: SlackServices, channel: str, thread: str, message: Payload) -> dict[str, str]:
    """Return a label for each card on the message, by id. A card is known by the button that names it."""
    if not (about := runs.run_at(services.engine, channel, thread, message["ts"])):
        return {}
    words = (word for control in controls_of(message) for word in control.get("value", "").split())
    with services.engine.view(about) as run:
        return {
            word: f"{word}  {run.read(run.records[word]).card().text}"
            for word in words
            if word in run.records
        }


def _handle_report(services: SlackServices, key: str, asked: BugReport) -> None:
    try:
        _read_and_start(services, key, asked)
    except (Refused, SlackRefusal) as refusal:
        typed = f"\nYou wrote: {asked.words}" if asked.words else ""
        services.api.post_ephemeral(
            asked.channel, None, asked.by, b.notice(f"No bug was drafted. {refusal}{typed}")
        )


def _read_and_start(services: SlackServices, key: str, asked: BugReport) -> None:
    replies = services.api.each("conversations.replies", "messages", channel=asked.channel, ts=asked.thread)
    # Another bot's alert is as good a report as a person's. Our own cards are read from their rows.
    messages = {
        reply["ts"]: reply for reply in replies if reply.get("user") != asked.bot and full_text(reply)
    }
    wanted = {asked.thread, asked.ts, *list(messages)[-MAX_MESSAGES:]}
    turns = {
        ts: _turn(author_of(services, message), plain_text(services, full_text(message)))
        for ts, message in messages.items()
        if ts in wanted
    }
    warn_authors_of_credentials(services, asked.channel, (messages[ts] for ts in turns), but=asked.by)
    if asked.words:
        turns[TYPED] = _turn(services.engine.frontend.name_of(asked.by), asked.words)
    transcript, chosen = as_transcript(turns, TYPED if asked.words else asked.ts)
    if not chosen:
        raise Refused("That message is gone, or has no words in it.")
    row = RunRow(origin=key, channel=asked.channel, thread=asked.thread, started_by=asked.by)
    about = runs.run_at(services.engine, asked.channel, asked.thread, asked.ts)
    runs.start_triage(services.engine, row, transcript, chosen, about, asked.card)


def _turn(speaker: str, words: str) -> Turn:
    return Turn(speaker, uncoloured(words).splitlines(), kind=Kind.MESSAGE)


def _describe(_: SlackServices, asked: BugReport) -> Request:
    return Request(asked.by, asked.channel, "draft the bug that you reported", asked.words or "")


SLACK = SlackFeature(
    shortcuts=[
        Shortcut(SHORTCUT, "Report a bug", "Draft a bug from this message and its thread", _on_shortcut)
    ],
    help={230: "If something is broken, or a card is wrong, choose *Report a bug* there."},
    handlers=[request_handler(BugReport, _handle_report, _describe)],
    forms={SHORTCUT: ChannelForm(Permission.START, _on_submit)},
)
