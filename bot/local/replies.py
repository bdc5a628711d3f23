"""The two ways back that come with an interaction: its trigger id and its response_url."""

import secrets
import time

from bot.local import admission, happenings
from bot.local.installation import BOT_USER
from bot.local.refusals import Refusal
from bot.local.team import Team
from bot.local.things import Json, ReplyAddress

TRIGGER_SECONDS = 3
URL_SECONDS, URL_USES = 30 * 60, 5


def new_trigger(team: Team, user: str) -> str:
    trigger = f"{team.next_ts()}.{secrets.token_hex(16)}"
    team.triggers[trigger] = (user, time.monotonic())
    return trigger


def exchange(team: Team, trigger: str) -> str:
    """Uses up a trigger id, and gives the user whose it was."""
    if trigger not in team.triggers:
        raise Refusal("invalid_trigger_id")
    user, made = team.triggers[trigger]
    if not user:
        raise Refusal("exchanged_trigger_id")
    if time.monotonic() - made > TRIGGER_SECONDS:
        raise Refusal("expired_trigger_id")
    team.triggers[trigger] = (None, made)
    return user


def new_url(team: Team, user: str, channel: str, source: str | None = None) -> str:
    """The source is the message that was clicked, which an answer may replace."""
    key, expires = secrets.token_urlsafe(18), time.time() + URL_SECONDS
    team.reply_addresses.put(
        ReplyAddress(id=key, user=user, channel=channel, source=source, expires=expires, uses_left=URL_USES)
    )
    return f"{team.url}respond/{key}"


def respond(team: Team, key: str, answer: Json) -> None:
    address = team.reply_addresses.get(key)
    if not address or time.time() > address.expires:
        raise Refusal("expired_url")
    if not address.uses_left:
        raise Refusal("used_url")
    team.reply_addresses.put(address, uses_left=address.uses_left - 1)
    source = team.posts.get(address.source)
    if source and answer.get("delete_original"):
        happenings.remove(team, source)
    elif source and answer.get("replace_original", True):
        happenings.revise(team, source, **admission.content(answer))
    else:
        say(team, address.user, address.channel, answer)


def say(team: Team, user: str, channel: str, answer: Json) -> None:
    """An answer reaches even a channel that the bot is not in. Only a public one can go in a thread."""
    reader = None if answer.get("response_type") == "in_channel" else user
    parent = None if reader else team.post_in(channel, answer.get("thread_ts"))
    thread = parent and (parent.thread or parent.id)
    happenings.post(team, channel, BOT_USER, thread=thread, only_for=reader, **admission.content(answer))
