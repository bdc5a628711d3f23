"""The base class of the records that are one statement."""

from typing import Annotated, Any, Self

from pydantic import StringConstraints

from agents.records import Editable, Record

MAX_STATEMENT = 1000


class Item(Record, frozen=True):
    """One statement from a meeting. People can add a missed one, so `text` is its only required field."""

    has_weight = True

    text: Annotated[
        str,
        StringConstraints(strip_whitespace=True, min_length=1, max_length=MAX_STATEMENT),
        Editable("Statement", multiline=True),
    ]

    def edited(self, changes: dict[str, Any]) -> Self:
        # The drafting agent's doubts were about its own wording.
        reworded = changes.get("text", self.text) != self.text
        return super().edited(changes | ({"warnings": (), "set_aside": None} if reworded else {}))
