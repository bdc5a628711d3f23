"""What the Zoom and Meet sources share: references that name their room, and a meeting's details."""

import datetime as dt
from abc import ABC, abstractmethod
from collections.abc import Iterable

from agents.text.credentials import masked
from bot.integrations.meetings.api import Api
from bot.integrations.polled import Details, Held
from bot.settings import MappedMeeting
from bot.transcripts.sources import Missing

RECENT = dt.timedelta(days=30)


class RoomSource(ABC):
    _api: Api

    def __init__(self, mapped: MappedMeeting) -> None:
        self._mapped, self._room = mapped, mapped.room

    def held_since(self, since: dt.datetime) -> list[Held]:
        held = (Held(f"{self._room.id}:{id}", start) for id, start in self._ended(since) if start >= since)
        return sorted(held, key=lambda one: one.start)

    def name(self, reference: str) -> str:
        return self.details(reference).title or str(self._room)

    def details(self, reference: str) -> Details:
        title, start, names = self._details(self._id_in(reference))
        people = dict.fromkeys(masked(" ".join(name.split())) for name in names if name.strip())
        return Details(masked(" ".join((self._mapped.title or title).split())), start, tuple(people))

    def check_sign_in(self) -> None:
        self._api.check_sign_in()

    @abstractmethod
    def _ended(self, since: dt.datetime) -> Iterable[tuple[str, dt.datetime]]:
        """Return the service's id and the start of each meeting that has ended. It may add older ones."""

    @abstractmethod
    def _details(self, id: str) -> tuple[str, dt.datetime, Iterable[str]]:
        """Return the title, the start and the participants, as the service has them."""

    def _id_in(self, reference: str) -> str:
        room, _, id = reference.partition(":")
        if room != self._room.id:
            raise Missing(f"That is not {self._room}.")
        return id

    def _recent(self) -> tuple[list[Held], str]:
        """Return the recent meetings, and their count in words."""
        held = self.held_since(dt.datetime.now(dt.UTC) - RECENT)
        return held, f"{len(held) or 'none'} held in the last {RECENT.days} days"
