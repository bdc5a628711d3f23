"""A meeting, and the shape shared by everything that is drawn from one."""

import datetime as dt
from typing import Annotated, Any, Self

from pydantic import StringConstraints

from agents.records import Card, Editable, Record

MAX_STATEMENT = 1000


class Meeting(Record, frozen=True):
    """What an upload starts a run with. Its words are stored apart, and read as `ctx.transcript`."""

    kind = "meeting"
    prefix = "MTG"
    plural = "Meetings"

    title: str
    date: dt.date
    date_assumed: bool = False
    comment: str = ""
    speakers: tuple[str, ...] = ()
    minutes_long: int | None = None

    def card(self) -> Card:
        length = (f"{self.minutes_long} min",) if self.minutes_long else ()
        count = len(self.speakers)
        voices = f"{count} speaker{'s' * (count != 1)}" if count else "speakers unknown"
        return Card(self.title, labels=(*length, voices))

    def dated(self, day: dt.date) -> Self:
        return self.model_copy(update={"date": day, "date_assumed": False})


class Item(Record, frozen=True):
    """One statement from a meeting. People can add a missed one, so `text` is its only required field."""

    text: Annotated[
        str,
        StringConstraints(strip_whitespace=True, min_length=1, max_length=MAX_STATEMENT),
        Editable("Statement", multiline=True),
    ]

    def edited(self, changes: dict[str, Any]) -> Self:
        # The drafting agent's doubts were about its own wording.
        reworded = changes.get("text", self.text) != self.text
        return super().edited(changes | ({"warnings": (), "set_aside": None} if reworded else {}))
