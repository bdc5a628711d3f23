"""Offers to read a file that may be a meeting. Until someone accepts, only the button knows of the file."""

from collections.abc import Iterable
from contextlib import suppress

from bot.engine.run import Refused
from bot.events.requests import Upload
from bot.service import Permission
from bot.slack import blocks as b
from bot.slack.api import Payload, SlackRefusal
from bot.slack.interactions import ChannelButton, Click
from bot.slack.private_replies import replace_clicked
from bot.slack.services import SlackServices
from bot.slack.uploads import shared_in

ACTION = "read_as_meeting"
QUESTION = "Read this as a meeting?"
SLACKBOT = "USLACKBOT"


def offer(services: SlackServices, upload: Upload, name: str, in_huddle: Iterable[str]) -> None:
    """Ask the uploader, in private. If Slack itself shared a huddle's notes, ask those who were in it."""
    from_slack = upload.by == SLACKBOT
    # Slack shows a private message in a thread only to someone who has that thread open.
    thread = None if from_slack or upload.thread == upload.ts else upload.thread
    sent = "it goes to Claude, and " if services.engine.claude else ""
    question = b.rich(b.paragraph(b.words(QUESTION, "bold"), b.words(f"  {b.clip(name, 200)}")))
    effect = b.context(b.plain(f"If you say so, {sent}its recap is posted here. Otherwise I leave it alone."))
    for person in in_huddle if from_slack else [upload.by]:
        value = upload.channel, person, upload.file, upload.thread, upload.ts
        button = b.button("Read it", ACTION, *value, style="primary")
        message = b.Message(QUESTION, [question, *b.actions(button), effect])
        with suppress(SlackRefusal):  # They are an app, or are not in the channel.
            services.api.post_ephemeral(upload.channel, thread, person, message)


def asked_for(upload: Upload, by: str) -> Upload:
    """Return the upload as this person's request. What Slack wrote above a huddle's notes is no comment."""
    own = {"by": by, "comment": ""} if upload.by == SLACKBOT else {}
    return upload.model_copy(update={"asked_by": by, **own})


def _accept(click: Click) -> None:
    services, channel, user = click.services, click.service.channel, click.service.user
    offered_to, file, thread, ts = click.value
    click.service.require_presence()
    if user != offered_to or not services.members.can_open(user, channel):
        raise Refused("Only the person whom I asked can answer that, while they can see this channel.")
    key = f"accepted {channel} {file}"
    if services.inbox.has(key):
        outcome = "That has been asked for already, and my answer is in its thread."
    elif upload := _still_shared(services, channel, thread, ts, file):
        services.inbox.store(key, asked_for(upload, user))
        outcome = "I am reading it, and will answer in its thread."
    else:
        outcome = "That file has been deleted, so I did not read it."
    replace_clicked(services.api, click.body, b.notice(outcome))


def _still_shared(services: SlackServices, channel: str, thread: str, ts: str, file: str) -> Upload | None:
    """Return the upload as Slack has it now, with its comment, or None if it or its message is gone."""
    try:
        found: list[Payload] = services.api.call(
            "conversations.replies", channel=channel, ts=thread, oldest=ts, latest=ts, inclusive=True
        )["messages"]
    except SlackRefusal as refusal:
        if refusal.code != "thread_not_found":
            raise
        return None
    uploads = (one for message in found if message["ts"] == ts for one in shared_in(channel, message))
    deleted = {
        one["id"] for message in found for one in message.get("files", ()) if one.get("mode") == "tombstone"
    }
    return next((one for one in uploads if one.file == file and file not in deleted), None)


BUTTON = ChannelButton(Permission.VIEW, _accept)
