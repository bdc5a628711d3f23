"""Takes the transcript that another tool posts. Its channel and title are in the body, which is signed."""

import datetime as dt
import hashlib
import json
import re
from contextlib import suppress

from pydantic import BaseModel, JsonValue, ValidationError

from agents.base import Unavailable
from agents.records.meeting import MAX_TITLE
from agents.records.transcript import Masked, Transcript
from agents.text import clipped
from agents.text.credentials import kinds_in, masked
from bot import transcripts
from bot.engine.core import Engine
from bot.engine.editable import require_plausible
from bot.engine.run import Refused
from bot.events.inbox import EventInbox
from bot.features.arrivals.events import Arrival, arrival_key
from bot.queries.same_meeting import content_of

LONGEST_HEAD = 4096
LARGEST = transcripts.MAX_BYTES + LONGEST_HEAD
SHORTEST = 100
"""Characters, for text with no speaker. A tool that has no transcript yet sends "null" or an error."""
USAGE = (
    "Begin the body with “# channel: C0123ABCD”, any of “# title:”, “# date:” and “# id:”, and an empty "
    "line. Or send a JSON object with those keys and “transcript”."
)
_HEAD = re.compile(rb"((?:#[^\n:]*:[^\n]*\n)+)\r?\n")


class Envelope(BaseModel, extra="forbid", coerce_numbers_to_str=True, str_strip_whitespace=True):
    channel: str
    title: str | None = None
    date: str | None = None
    id: str | None = None
    """With the date, it identifies the meeting, as a series may share one. Without it, the words do."""


class _JsonBody(Envelope):
    transcript: str | list[JsonValue] | dict[str, JsonValue]
    """A file's text, or a tool's JSON as it is."""


def take_meeting(engine: Engine, inbox: EventInbox, body: bytes) -> bool:
    """Store the meeting in a body, or return False if it has come before. Raises Refused with the cause."""
    sent, file = _opened(body.removeprefix(b"\xef\xbb\xbf"))
    _require_channel(engine, sent.channel)
    start, date = _when(sent.date) if sent.date else (None, None)
    transcript = _read(file, sent.title or "")
    identity = f"{sent.id} {start or date}" if sent.id else content_of(transcript)
    name = hashlib.sha256(identity.encode()).hexdigest()
    if inbox.has(key := arrival_key(f"posted {sent.channel} {name}")):
        return False
    title = clipped(masked(sent.title or ""), MAX_TITLE)
    inbox.store(
        key, Arrival(channel=sent.channel, transcript=transcript, title=title, start=start, date=date)
    )
    return True


def _opened(body: bytes) -> tuple[Envelope, bytes]:
    """Return what a body says about its file, and the file."""
    try:
        if head := _HEAD.match(body, endpos=LONGEST_HEAD):
            fields = re.findall(r"#([^:]*):(.*)", head[1].decode(errors="replace"))
            sent = Envelope.model_validate({name.strip().lower(): value for name, value in fields})
            return sent, body[head.end() :]
        if not body.lstrip().startswith(b"{"):
            raise Refused(f"The body does not say where it is to go. {USAGE}")
        sent = _JsonBody.model_validate_json(body)
    except ValidationError as error:
        first = error.errors()[0]
        cause = "Unknown key" if first["type"] == "extra_forbidden" else first["msg"]
        parts = (cause, *(clipped(masked(str(key)), 40) for key in first["loc"][:1]))
        raise Refused(f"{': '.join(parts)}. {USAGE}") from None
    text = sent.transcript if isinstance(sent.transcript, str) else json.dumps(sent.transcript)
    return sent, text.encode()


def _require_channel(engine: Engine, channel: str) -> None:
    config = engine.settings.config
    in_projects = (one for project in config.projects.values() for one in project.channels)
    if channel not in {*in_projects, *(one.channel for one in config.meetings)}:
        raise Refused(f"countersign.toml has no channel with the id “{clipped(masked(channel), 40)}”.")
    with suppress(Unavailable):  # While Slack is down, the meeting waits in the inbox.
        if not engine.frontend.has_bot(channel):
            raise Refused(f"I am not in the channel {channel}. Add me with /invite @Countersign.")


def _when(text: str) -> tuple[dt.datetime | None, dt.date | None]:
    """Return the moment that a date names if it has a time zone, and otherwise its day."""
    try:
        moment = dt.datetime.fromisoformat(text)
    except ValueError:
        raise Refused("Give the date as 2026-03-04, or as 2026-03-04T09:30:00Z.") from None
    require_plausible(moment.date())
    if moment.date() > dt.datetime.now(dt.UTC).date() + dt.timedelta(days=1):
        raise Refused(f"The date {moment.date()} is still to come.")
    return (moment, None) if moment.tzinfo else (None, moment.date())


def _read(file: bytes, title: str) -> Transcript:
    """Read the file, and list the title's credentials with its own, so that the channel is told of them."""
    try:
        transcript = transcripts.read(file, asked=True)
    except transcripts.Unreadable as why:
        raise Refused(f"I can't read the transcript. {why}") from None
    if not transcript.speakers and sum(len(line.text) for line in transcript.lines) < SHORTEST:
        raise Refused("The transcript has no speaker and only a few words, so it is not a meeting.")
    in_title = (Masked(kind=kind, where="the title") for kind in kinds_in(title))
    return transcript.model_copy(update={"masked": (*in_title, *(transcript.masked or ()))})
