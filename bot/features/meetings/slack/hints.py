"""Tells someone who shares a meeting's link or recording, in private, how to get its transcript to the bot.

An event counts only once for its key, and keys are kept for a month, so a hint's key sets how often it comes.
"""

import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Literal

from agents.interfaces.activity import DAY
from agents.text.meeting_links import room_in
from bot.events.handlers import Event, Handler
from bot.settings import MappedMeeting, Settings
from bot.slack import blocks as b
from bot.slack.api import Payload, SlackRefusal
from bot.slack.message_text import is_from_person
from bot.slack.services import SlackServices
from bot.store.runs import is_direct

LONGEST_CLIP = 5 * 60_000
"""Milliseconds. Slack's voice and video clips are no longer, and few meetings are as short."""

_LINK = re.compile(
    r"(?<![\w.@-])(?:[\w-]{1,63}\.){0,3}(?:zoom\.(?:us|com)|meet\.google\.com)(?P<path>/[^\s<>|?#]*[\w/])",
    re.I,
)
_IN_DRIVE = "//drive.google.com/file/d/"
_TRANSCRIPT_OF = {
    "Zoom": "download the audio transcript (.vtt) from the recording's page",
    "Google Meet": "download the transcript from the Google Doc that Meet makes",
}

Advice = tuple[str, str]
"""An occasion, on which a person is told only once, and what they are told."""


class Hint(Event):
    """It holds our own words alone, as a link may carry a passcode."""

    event: Literal["hint"] = "hint"
    channel: str
    thread: str | None
    to: str
    advice: str


def on_message(services: SlackServices, message: Payload) -> None:
    channel = message["channel"]
    if is_direct(channel) or not is_from_person(message):
        return
    if found := hint_for(message, _arriving(services.engine.settings, channel)):
        occasion, advice = found
        hint = Hint(channel=channel, thread=message.get("thread_ts"), to=message["user"], advice=advice)
        services.inbox.store(f"hint {channel} {hint.to} {occasion}", hint)


def _arriving(settings: Settings, channel: str) -> list[MappedMeeting]:
    """Return the channel's mapped meetings, but for those whose service has no credentials set."""
    is_set = {"Zoom": settings.zoom_client_secret, "Google Meet": settings.google_meet_credentials}
    return [one for one in settings.config.meetings if one.channel == channel and is_set[one.room.service]]


def hint_for(message: Payload, mapped: Sequence[MappedMeeting]) -> Advice | None:
    """Return the advice for a message. Beside a file, a link only says where that came from."""
    return _for_files(message, mapped) if message.get("files") else _for_links(message, mapped)


def _for_files(message: Payload, mapped: Sequence[MappedMeeting]) -> Advice | None:
    """Advise once a day, if recordings are all that was shared."""
    if not all(map(_is_long_recording, message["files"])):
        return None
    advice = "I can't listen to recordings. If this is a meeting, export its transcript and drop that here."
    return f"recording {int(float(message['ts']) // DAY)}", advice + _unless_mapped(mapped)


def _is_long_recording(file: Payload) -> bool:
    is_clip = 0 < (file.get("duration_ms") or 0) <= LONGEST_CLIP
    return file.get("mimetype", "").startswith(("audio/", "video/")) and not is_clip


def _for_links(message: Payload, mapped: Sequence[MappedMeeting]) -> Advice | None:
    """Advise on every link to a recording, but on join links only once a month."""
    links = list(_LINK.finditer(text := message.get("text") or ""))
    if any(link["path"].startswith(("/rec/", "/recording/")) for link in links):
        return message["ts"], _for_recording("Zoom", mapped)
    # Meet keeps a recording in Drive, where its link is like any other file's.
    if _IN_DRIVE in text and "recording" in text.lower():
        return message["ts"], _for_recording("Google Meet", mapped)
    if room := next(filter(None, (room_in(link[0]) for link in links)), None):
        if any(one.room == room for one in mapped):
            return str(room), "Have this meeting transcribed, and its recap will arrive here by itself."
        return room.service, _for_call(room.service)
    # A personal link has a name in place of the meeting's id.
    if any(link["path"].startswith("/my/") for link in links):
        return "Zoom", _for_call("Zoom")
    return None


def _for_recording(service: str, mapped: Sequence[MappedMeeting]) -> str:
    advice = f"I can't open a recording's link. For a recap, {_TRANSCRIPT_OF[service]}, and drop it here."
    return advice + _unless_mapped([one for one in mapped if one.room.service == service])


def _for_call(service: str) -> str:
    return (
        f"I don't join calls. For a recap, have it transcribed. Then {_TRANSCRIPT_OF[service]}, and "
        "drop it here. To have it arrive by itself, ask whoever runs me to add it with countersign init."
    )


def _unless_mapped(mapped: Sequence[MappedMeeting]) -> str:
    """Name the meetings that need nothing done, since a recording does not tell which meeting it is of."""
    names = b.clip(" or ".join(one.title or str(one.room) for one in mapped), 300)
    return f" If it is of {names}, there is no need: that arrives by itself." if mapped else ""


def _tell(services: SlackServices, _: str, hint: Hint) -> None:
    with suppress(SlackRefusal):  # They may have left the channel.
        services.api.post_ephemeral(hint.channel, hint.thread, hint.to, b.notice(hint.advice))


HANDLER = Handler(Hint, _tell)
