"""Share: shows the approved minutes as text to copy, and sends them as a Word file in a direct message."""

import datetime as dt
from contextlib import suppress
from typing import Literal

from agents.records import short_hash
from bot.engine.ledger import Ledger
from bot.engine.run import Refused
from bot.events.handlers import Event
from bot.features.meetings.shared_minutes import shared_minutes
from bot.service import Permission
from bot.slack import blocks as b
from bot.slack import modals
from bot.slack.api import SlackRefusal
from bot.slack.attachments import Attacher, OutgoingFile
from bot.slack.blocks import Block
from bot.slack.failure_notices import Request, request_handler
from bot.slack.interactions import ModalButton, RunClick
from bot.slack.services import SlackServices


class ShareRequest(Event):
    """A press of Share. It holds no words, so the file has what stands approved when it is sent."""

    event: Literal["share"] = "share"
    run: int
    channel: str
    by: str


def _show(click: RunClick) -> Block:
    minutes, run = shared_minutes(click.service, click.run), click.run
    asked = ShareRequest(run=run.id, channel=run.channel, by=click.service.user)
    click.services.inbox.store(f"share {click.trigger}", asked)
    blocks = [
        b.section(b.plain("Copy the text below. A Word file of it goes to your direct messages from me.")),
        *(b.context(b.plain(caveat)) for caveat in minutes.caveats),
        *modals.long_text(minutes.text, "The rest is in the Word file."),
    ]
    return modals.modal("Share the minutes", blocks)


def _on_request(services: SlackServices, _: str, asked: ShareRequest) -> None:
    try:
        _send_file(services, asked)
    except (Refused, SlackRefusal) as refusal:
        with suppress(SlackRefusal):  # They may have left the channel.
            notice = b.notice(f"I could not send you the Word file. {refusal}")
            services.api.post_ephemeral(asked.channel, None, asked.by, notice)


def _send_file(services: SlackServices, asked: ShareRequest) -> None:
    minutes = shared_minutes(services.service_later(asked.by, asked.channel), services.run(asked.run))
    direct = services.api.call("conversations.open", users=asked.by)["channel"]["id"]
    caption = " ".join((f"The approved minutes of {minutes.title}.", *minutes.caveats))
    # The same minutes are sent once a day, as nobody wants to look further back than that for them.
    content = short_hash(minutes.text)
    key = f"share {asked.run} {asked.by} {dt.datetime.now(dt.UTC).date()} {content}"
    file = OutgoingFile(minutes.file_name, minutes.docx(), caption, direct)
    Attacher(services.api, Ledger(services.engine.database)).send(key, asked.run, file, content)


BUTTON = ModalButton(Permission.VIEW, _show)
HANDLER = request_handler(
    ShareRequest, _on_request, lambda _, asked: Request(asked.by, asked.channel, "send you the minutes")
)
