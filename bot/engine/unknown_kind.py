"""Stands in for a kind of record that an earlier release made, so that its runs can still be reviewed."""

from collections.abc import Collection
from functools import cache
from typing import Self

from pydantic import AliasChoices, Field

from agents.records import Card, Note, Record


class Former(Record, frozen=True, extra="ignore"):
    text: object = Field(None, validation_alias=AliasChoices("text", "title", "summary"))

    def card(self) -> Card:
        gone = f"This version of Countersign can no longer show a {self.kind}."
        return Card(self.text if isinstance(self.text, str) else gone)

    def forgotten(self) -> Self:
        return self.model_validate({"built_on": self.built_on})

    def without(self, erased: Collection[str]) -> Self:
        """Nothing says any more which of its words came from where."""
        return self.forgotten()


class FormerNote(Note, frozen=True, extra="ignore"):
    """Its warnings still count."""

    @property
    def finding(self) -> str:
        return self.kind

    def card(self) -> Card:
        return Card(self.kind)


@cache
def former(kind: str, note: bool) -> type[Record]:
    names = {"kind": kind, "plural": f"Earlier {kind} records", "__module__": __name__}
    return type(kind, (FormerNote if note else Former,), names)
