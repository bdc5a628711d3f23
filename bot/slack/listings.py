"""A modal that pages through more cards than a message can hold. Its cards can be decided where they are.

It keeps its place in its private metadata, so that it can be drawn again after a click or a form.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

from bot.engine.run import Run
from bot.slack import blocks as b
from bot.slack import modals
from bot.slack.blocks import Block

OPEN = "list"
"""The id of the buttons that open a listing or turn its pages. It also starts a listing's metadata."""


@dataclass(frozen=True)
class Listing:
    """What one such modal holds. A card should keep its place once it is decided, so that no other moves."""

    title: str
    cards: Sequence[Any]
    """Card views, or whatever else `draw` takes."""
    draw: Callable[[Sequence[Any]], list[Block]]
    """Draws one page's cards, in at most 90 blocks. With no cards, it is called with none."""
    per_page: int = 10


@dataclass(frozen=True)
class Position:
    """Where a person is: the listing that they see, after those from which they opened it."""

    run: int
    pages: tuple[tuple[str, int], ...] = ()
    """Each listing's name, which is one word, and its page, counted from 0."""

    def __str__(self) -> str:
        return "/".join((OPEN, str(self.run), *(f"{name}:{page}" for name, page in self.pages)))

    @classmethod
    def read(cls, metadata: str) -> Self | None:
        """Return the position that a modal's metadata starts with, if any."""
        mark, *parts = metadata.partition(" ")[0].split("/")
        if mark != OPEN:
            return None
        pages = (part.split(":") for part in parts[1:])
        return cls(int(parts[0]), tuple((name, int(page)) for name, page in pages))

    @property
    def name(self) -> str:
        return self.pages[-1][0]

    def at(self, name: str, page: int) -> Self:
        """Return the position after going to a page, of a new listing or of one on the way here."""
        names = [known for known, _ in self.pages]
        before = self.pages[: names.index(name)] if name in names else self.pages
        return replace(self, pages=(*before, (name, page)))


def button(label: str, run: Run, name: str, page: int = 0) -> Block:
    """Return a button that opens one of the layout's listings. A record's id names its card alone."""
    # Ids must differ within a row, and the label is what differs.
    return b.button(label, f"{OPEN} {label[:20]}", run.row.id, name, page)


def modal(run: Run, listing: Listing, position: Position, told: Sequence[Block] = ()) -> Block:
    """Draw a page, under whatever the person has to be told of their last click."""
    (name, page), size, total = position.pages[-1], listing.per_page, len(listing.cards)
    last = max(total - 1, 0) // size
    page = min(page, last)
    cards = listing.cards[page * size : (page + 1) * size]
    turns = [
        *([button("Back", run, *position.pages[-2])] if position.pages[1:] else []),
        *([button("Previous", run, name, page - 1)] if page else []),
        *([button("Next", run, name, page + 1)] if page < last else []),
        # Nothing redraws a modal when a step ends.
        *([button("Refresh", run, name, page)] if run.working() else []),
    ]
    count = [b.context(b.plain(f"{page * size + 1} to {page * size + len(cards)} of {total}"))] * bool(last)
    blocks = [*told, *count, *listing.draw(cards), *b.actions(*turns)]
    return modals.modal(listing.title, blocks) | {"private_metadata": str(position)}
