"""Trigger ids and response URLs, with which the bot answers an interaction."""

import secrets
import time
from dataclasses import replace

from bot.local import changes, validation
from bot.local.errors import SlackError
from bot.local.installation import BOT_USER
from bot.local.models import Json, ReplyAddress
from bot.local.team import Team, Trigger

TRIGGER_SECONDS = 3
URL_SECONDS, URL_USES = 30 * 60, 5


def new_trigger(team: Team, user: str, modal: str | None = None) -> str:
    trigger_id = f"{team.next_ts()}.{secrets.token_hex(16)}"
    team.triggers[trigger_id] = Trigger(user, time.monotonic(), modal)
    return trigger_id


def use_trigger(team: Team, trigger_id: str) -> Trigger:
    """Use up a trigger id, and return what it stands for."""
    if not (trigger := team.triggers.get(trigger_id)):
        raise SlackError("invalid_trigger_id")
    if trigger.used:
        raise SlackError("exchanged_trigger_id")
    if time.monotonic() - trigger.made > TRIGGER_SECONDS:
        raise SlackError("expired_trigger_id")
    team.triggers[trigger_id] = replace(trigger, used=True)
    return trigger


def new_url(team: Team, user: str, channel: str, source: str | None = None) -> str:
    """Return a new response URL. `source` is the clicked message, which an answer may replace."""
    key, expires = secrets.token_urlsafe(18), time.time() + URL_SECONDS
    team.reply_addresses.put(
        ReplyAddress(id=key, user=user, channel=channel, source=source, expires=expires, uses_left=URL_USES)
    )
    return f"{team.url}respond/{key}"


def respond(team: Team, key: str, answer: Json) -> None:
    address = team.reply_addresses.get(key)
    if not address or time.time() > address.expires:
        raise SlackError("expired_url")
    if not address.uses_left:
        raise SlackError("used_url")
    team.reply_addresses.put(address, uses_left=address.uses_left - 1)
    source = team.posts.get(address.source)
    if source and answer.get("delete_original"):
        changes.delete_message(team, source)
    elif source and answer.get("replace_original", True):
        changes.edit_message(team, source, **validation.content(answer))
    else:
        say(team, address.user, address.channel, answer)


def say(team: Team, user: str, channel: str, answer: Json) -> None:
    """Post an answer, even in a channel that the bot is not in. Only a public one can go in a thread."""
    reader = None if answer.get("response_type") == "in_channel" else user
    parent = None if reader else team.post_in(channel, answer.get("thread_ts"))
    thread = parent and (parent.thread or parent.id)
    changes.post(team, channel, BOT_USER, thread=thread, only_for=reader, **validation.content(answer))
