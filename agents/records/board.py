"""A project's reports that keep themselves up to date, and the message whose thread holds them."""

from collections.abc import Iterable, Sequence
from itertools import accumulate, takewhile
from typing import Self

from agents.records import Card, Record

ON_CARD, CARD_SIZE = 8, 4_000
DOCUMENT_SIZE = 60_000
"""The most characters that a modal holds in any script."""


class Board(Record, frozen=True):
    kind = "board"
    prefix = "BRD"
    plural = "Boards"
    auto_updated = True

    own_only: bool = False
    """Whether its channel may not see the records of the project's others."""

    def card(self) -> Card:
        points = (
            "What is approved, ticketed and shipped, and where the chain breaks. The reports are in this "
            "thread, and are kept up to date. To trace one record: /countersign why REQ-007",
            *["As this channel has guests, they cover only its own records."] * self.own_only,
        )
        return Card("📋 Project reports", points=points)


class Report(Record, frozen=True):
    prefix = "RPT"
    auto_updated = True

    headline: str
    counts: tuple[str, ...] = ()
    rows: tuple[str, ...] = ()
    """The rows, with what most needs a look first."""
    left_out: int = 0

    @classmethod
    def of(cls, headline: str, counts: Iterable[str], rows: Sequence[str], more: int = 0) -> Self:
        """Return a report with as many of the rows as fit. `more` counts those that follow them."""
        kept = _within(DOCUMENT_SIZE, rows)
        return cls(headline=headline, counts=tuple(counts), rows=kept, left_out=len(rows) - len(kept) + more)

    @classmethod
    def stopped(cls) -> Self:
        return cls(headline="This report is stopped. Reopen brings it back, up to date.")

    def card(self) -> Card:
        shown = _within(CARD_SIZE, self.rows[:ON_CARD])
        more = len(self.rows) + self.left_out - len(shown)
        rest = (f"and {more} more: press Read it all",) if more else ()
        return Card("\n".join(filter(None, (self.headline, "  ·  ".join(self.counts)))), points=shown + rest)

    def document(self) -> str | None:
        """Return the whole report, if the card does not hold it.

        It is only ever shown as it is, and never as Markdown, so nothing in it is escaped.
        """
        if len(_within(CARD_SIZE, self.rows[:ON_CARD])) == len(self.rows):
            return None
        rest = [f"{self.left_out} more do not fit. To trace any one: /countersign why REQ-007"]
        return "\n\n".join([self.headline, *self.rows, *rest * bool(self.left_out)])


def _within(size: int, rows: Sequence[str]) -> tuple[str, ...]:
    fitting = takewhile(lambda total: total <= size, accumulate(len(row) + 2 for row in rows))
    return tuple(rows[: len(list(fitting))])
