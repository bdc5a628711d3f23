"""`/countersign export`. The files go by direct message, so that nobody else in the channel sees them."""

import datetime as dt
import io
import re
import threading
from contextlib import suppress
from typing import Literal

from bot.engine.ledger import Ledger
from bot.engine.run import Refused
from bot.events.handlers import Event, NotYet
from bot.features.export.chains import project_titles
from bot.features.export.formats import FORMATS
from bot.features.export.tables import APPROVED
from bot.repeat import logging_failure
from bot.service import Service
from bot.slack import blocks as b
from bot.slack.api import SlackRefusal
from bot.slack.attachments import Attacher, OutgoingFile
from bot.slack.blocks import Message
from bot.slack.commands import COMMAND, Command
from bot.slack.failure_notices import Request, request_handler, send_direct
from bot.slack.feature import SlackFeature
from bot.slack.services import SlackServices
from bot.store import saved_names
from bot.store.runs import is_direct

_EXPORTING = threading.Lock()
"""A large export takes a while, and the threads that handle events are few."""


class ExportRequest(Event):
    """It holds no words, so each file has what its person may see when it is sent."""

    event: Literal["export"] = "export"
    by: str
    channel: str
    formats: list[str]


def _on_command(services: SlackServices, command: Command) -> Message:
    formats = list(dict.fromkeys(word.lstrip("-.") for word in command.text.lower().split())) or list(FORMATS)
    if not FORMATS.keys() >= set(formats):
        raise Refused(f"Type {COMMAND} export for all of the files, or add one of: {', '.join(FORMATS)}.")
    service = services.service(command.user, command.channel)
    if service.viewer.channel:
        service.require_presence()
    if not service.lookup.list_records(APPROVED, size=1).total:
        raise Refused("Nothing is approved here yet, so there is nothing to export.")
    asked = ExportRequest(by=command.user, channel=command.channel, formats=formats)
    services.inbox.store(f"export {command.trigger}", asked)
    scope = "this channel may see" if service.viewer.channel else "you may see, in all of your projects"
    return b.notice(f"I am sending you the approved records that {scope}, by direct message.")


def _on_request(services: SlackServices, key: str, asked: ExportRequest) -> None:
    if not _EXPORTING.acquire(blocking=False):
        raise NotYet("Another export is being made.", 2)
    try:
        for ending in asked.formats:
            _send(services, f"{key} {ending}", asked, ending)
    except (Refused, SlackRefusal) as refusal:
        notice = b.notice(f"I could not send you the export. {refusal}")
        with suppress(SlackRefusal):  # They may have left the channel.
            send_direct(services, f"{key} refused", asked.by, notice, or_in=asked.channel)
    finally:
        _EXPORTING.release()


def _send(services: SlackServices, key: str, asked: ExportRequest, ending: str) -> None:
    service = services.service_later(asked.by, asked.channel)
    if not (service.viewer.channel or is_direct(asked.channel)):
        raise Refused("You are no longer in the channel in which you asked for it.")
    direct = services.api.call("conversations.open", users=asked.by)["channel"]["id"]
    text = io.StringIO()
    FORMATS[ending].write(service, text)
    name = _file_name(service, services.engine.frontend.today_for(asked.by), ending)
    file = OutgoingFile(name, text.getvalue().encode(), FORMATS[ending].caption, direct)
    Attacher(services.api, Ledger(services.engine.database)).send(key, None, file, ending)


def _file_name(service: Service, today: dt.date, ending: str) -> str:
    titles = project_titles(service)
    project = re.findall(r"\w+", titles[0])[:6] if len(titles) == 1 else []
    return f"{'-'.join((*project, 'records', str(today)))}.{ending}"


def _save_names(services: SlackServices) -> None:
    engine = services.engine
    with logging_failure("people's names"):
        saved_names.catch_up(engine.settings.home, engine.database, engine.frontend.name_of)


SLACK = SlackFeature(
    verbs={"export": _on_command},
    direct_verbs=("export",),
    help={
        95: "`/countersign export`  the approved records as CSV and JSON, and a page that draws their chains"
    },
    handlers=[
        request_handler(
            ExportRequest,
            _on_request,
            lambda _, asked: Request(asked.by, asked.channel, "send you the export"),
        )
    ],
    loops={_save_names: 2},
)
