"""Stands in for a stored kind of record that no route makes, so that its runs can still be reviewed."""

from collections.abc import Collection
from functools import cache
from typing import Self

from pydantic import AliasChoices, Field

from agents.records import Card, Note, Record


class UnknownRecord(Record, frozen=True, extra="ignore"):
    text: object = Field(None, validation_alias=AliasChoices("text", "title", "summary"))

    def card(self) -> Card:
        gone = f"This version of Countersign can no longer show a {self.kind}."
        return Card(self.text if isinstance(self.text, str) else gone)

    def forgotten(self) -> Self:
        return self.model_validate({"built_on": self.built_on})

    def without(self, erased: Collection[str]) -> Self:
        """Erase all its words, as nothing says which of them came from where."""
        return self.forgotten()


class UnknownNote(Note, frozen=True, extra="ignore"):
    """A note of an unknown kind. Its warnings still count."""

    @property
    def finding(self) -> str:
        return self.kind

    def card(self) -> Card:
        return Card(self.kind)


@cache
def unknown_kind(kind: str, note: bool) -> type[Record]:
    names = {"kind": kind, "plural": f"Earlier {kind} records", "__module__": __name__}
    return type(kind, (UnknownNote if note else UnknownRecord,), names)
