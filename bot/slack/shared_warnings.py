"""Says once, for a whole message, that its cards were drafted offline or were not checked."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from bot.engine.card_views import CardView
from bot.slack import blocks as b
from bot.slack.blocks import Block

TOPICS = ("Offline: ", "Not checked: ")
"""How the warnings begin that are about a step, and so are alike on all of its cards."""


@dataclass(frozen=True)
class SharedWarnings:
    said: frozenset[str]
    """The warnings that the cards can leave out."""
    blocks: list[Block]

    @classmethod
    def of(cls, cards: Sequence[CardView], least: int = 2) -> Self:
        """Give one line to each topic that at `least` so many cards have. It names them, unless all do."""
        said, lines = set[str](), []
        for topic in TOPICS:
            warned = [view for view in cards if any(one.startswith(topic) for one in view.warnings)]
            if len(warned) < least:
                continue
            texts = [one for view in warned for one in view.warnings if one.startswith(topic)]
            said.update(texts)
            parts = (part for text in texts for part in text.removeprefix(topic).rstrip(".").split(", "))
            which = f" ({', '.join(view.row.name for view in warned)})" if len(warned) < len(cards) else ""
            lines.append(
                b.paragraph(b.words(f"⚠️ {topic}{', '.join(dict.fromkeys(parts))}{which}.", "italic"))
            )
        return cls(frozenset(said), [b.rich(*lines)] if lines else [])
