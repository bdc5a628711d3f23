"""What the Zoom and Meet stand-ins share: the meetings that a test holds, and the tokens given out."""

import datetime as dt
import secrets
import time
from dataclasses import dataclass
from urllib.parse import parse_qsl

from bot.settings import Settings
from tests.support.standins.loopback import Loopback

SAID = (("Ana Ruiz", "Exports must finish within a minute."), ("Bo Lind", "I will prototype the job."))
PART_SECONDS = 600
"""From the start of one part of a transcript to the start of the next."""


@dataclass
class Meeting:
    id: str
    room: str
    title: str
    start: dt.datetime
    end: dt.datetime | None
    """None while it goes on."""
    parts: list
    """The (speaker, words) of each stretch that was transcribed. A turn starts every four seconds."""
    participants: list
    finished: int
    """How many of the parts have their transcript."""
    options: dict
    deleted: bool = False

    @property
    def reference(self):
        return f"{self.room}:{self.id}"

    def finish(self):
        self.finished = len(self.parts)

    def delete(self):
        self.deleted = True


class MeetingService(Loopback):
    """A subclass has `_new_id()` and `variables`, the fields of Settings that lead to it."""

    def __init__(self):
        super().__init__()
        self.meetings, self.rooms, self.revoked = [], set(), False
        self.largest_page = 1000
        self._tokens = {}

    def schedule(self, room):
        """Make a room known, with no meeting held in it yet."""
        self.rooms.add(room)

    def hold(
        self, room, title="Billing sync", start=None, said=SAID, participants=None, ready=True, *,
        minutes=30, parts=None, id=None, **options,
    ):  # fmt: skip
        """Add a meeting, which by default has just ended. With no `said`, it was not transcribed."""
        length = dt.timedelta(minutes=minutes)
        start = (start or dt.datetime.now(dt.UTC) - length).astimezone(dt.UTC).replace(microsecond=0)
        parts = parts or ([said] if said else [])
        names = list(participants or dict.fromkeys(speaker for part in parts for speaker, _ in part))
        finished = len(parts) if ready else 0
        meeting = Meeting(
            id or self._new_id(), room, title, start, start + length, parts, names, finished, options
        )
        self.schedule(room)
        self.meetings.append(meeting)
        return meeting

    def connect(self, settings):
        return Settings(**dict(settings) | self.variables)

    def revoke(self):
        self.revoked = True
        self.expire_tokens()

    def restore(self):
        self.revoked = False

    def expire_tokens(self):
        self._tokens.clear()

    def _give_token(self, scopes):
        token = secrets.token_urlsafe(24)
        self._tokens[f"Bearer {token}"] = (time.time() + 3599, set(scopes))
        return {"access_token": token, "token_type": "bearer", "expires_in": 3599, "scope": " ".join(scopes)}

    def _scopes_of(self, request):
        """Return what the request's token was granted, or None if it has no valid one."""
        expiry, scopes = self._tokens.get(request.headers["Authorization"], (0, None))
        return scopes if time.time() < expiry else None

    def _page(self, request, items, size_name, token_name, default, most):
        """Return one page of the items, and the next one's token if there are more."""
        size = min(int(request.query.get(size_name, default)), most, self.largest_page)
        first = int(request.query.get(token_name, "from0").removeprefix("from"))
        return items[first : first + size], f"from{first + size}" if first + size < len(items) else ""


def form_of(request):
    is_form = request.headers["Content-Type"] == "application/x-www-form-urlencoded"
    return dict(parse_qsl(request.body.decode())) if is_form else {}


def stamp(moment, seconds=0):
    return (moment + dt.timedelta(seconds=seconds)).isoformat().replace("+00:00", "Z")


def ago(**length):
    return dt.datetime.now(dt.UTC) - dt.timedelta(**length)
