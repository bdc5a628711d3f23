"""Messages and views as they stood at one moment, for tests to read and to click on."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from bot.local import forms, visible_text
from bot.local.errors import Impossible
from bot.local.models import Json, Pane, Post
from bot.local.validation import controls


@dataclass(frozen=True)
class Surface(ABC):
    """What messages and views have in common: blocks, text and controls."""

    names: visible_text.Names = field(compare=False)

    @property
    @abstractmethod
    def blocks(self) -> list[Json]: ...

    @property
    def _shown_blocks(self) -> list[Json]:
        return self.blocks

    @property
    def words(self) -> str:
        """All visible text, buttons included. Markup is gone, and a mention reads @Name."""
        return visible_text.words(self._shown_blocks, self.names)

    @property
    def links(self) -> list[str]:
        """The addresses in the text, then those of buttons."""
        written = [run["url"] for run in visible_text.runs(self._shown_blocks) if run["type"] == "link"]
        return written + [one["url"] for block in self.blocks for one in controls(block) if "url" in one]

    @property
    def buttons(self) -> list[str]:
        """The buttons' texts. A menu is no button, and neither are its options."""
        every = (control for block in self.blocks for control in controls(block))
        return [control["text"]["text"] for control in every if control["type"] == "button"]

    def menu(self, near: str | None = None) -> list[str]:
        """Return the options of the first ⋯ menu on a card that has the text `near`, or [] if it has none."""
        found = self.look_for(lambda control: control["type"] == "overflow", near)
        return [option["text"]["text"] for option in found[1]["options"]] if found else []

    def card(self, near: str) -> str:
        """Return the words of the first card that has this text.

        A card ends at a divider, or after its controls and the context blocks under them. A section with a ⋯
        menu beside it also starts one.
        """
        return visible_text.words(self._cards_with(near)[0], self.names)

    def find(self, what: str, wanted: Callable[[Json], bool], near: str | None) -> tuple[Json, Json]:
        """Return the first wanted control with its block, from a card that has the text `near`."""
        if found := self.look_for(wanted, near):
            return found
        raise Impossible(f"There is no {what}{f' near “{near}”' if near else ''} in:\n{self.words}")

    def look_for(self, wanted: Callable[[Json], bool], near: str | None) -> tuple[Json, Json] | None:
        """Return what `find` does, or None if the text is there but the control is not."""
        for card in self._cards_with(near) if near else [self.blocks]:
            for block in card:
                if block["type"] != "input" and (found := next(filter(wanted, controls(block)), None)):
                    return block, found
        return None

    def control(self, block_id: str, action_id: str, value: str | None) -> tuple[Json, Json]:
        """Return the exact control that the page drew, with its block."""
        for block in self.blocks:
            for control in controls(block):
                if (block["block_id"], control["action_id"], control.get("value")) == (
                    block_id,
                    action_id,
                    value,
                ):
                    return block, control
        raise Impossible("That has just changed. Have another look.")

    def _cards_with(self, text: str) -> list[list[Json]]:
        cards = [card for card in self._cards() if text in visible_text.words(card, self.names)]
        if not cards:
            raise Impossible(f"No card says “{text}” in:\n{self.words}")
        return cards

    def _cards(self) -> Iterator[list[Json]]:
        card: list[Json] = []
        for block in self._shown_blocks:
            starts = block["type"] == "divider" or block.get("accessory", {}).get("type") == "overflow"
            if starts or (block["type"] != "context" and any(map(controls, card))):
                yield card
                card = []
            card.append(block)
        yield card


@dataclass(frozen=True, repr=False)
class Message(Surface):
    """A message as it was when it was read."""

    post: Post

    @property
    def ts(self) -> str:
        return self.post.id

    @property
    def channel(self) -> str:
        return self.post.channel

    @property
    def thread(self) -> str | None:
        """The timestamp of the message that this replies to, if any."""
        return self.post.thread

    @property
    def broadcast(self) -> bool:
        """Whether it is a reply that is also shown in the channel."""
        return self.post.broadcast

    @property
    def user(self) -> str:
        """The author's id."""
        return self.post.user

    @property
    def text(self) -> str:
        """The `text` field, which is only for notifications if there are blocks."""
        return self.post.text

    @property
    def blocks(self) -> list[Json]:
        return self.post.blocks

    @property
    def file(self) -> str | None:
        """The id of its file, if any."""
        return self.post.file

    @property
    def pings(self) -> list[str]:
        """The mentions that are live, in the blocks or in the notification's text."""
        fallback = visible_text.shown_blocks(self.post.model_copy(update={"blocks": []}))
        live = (
            run for run in visible_text.runs(self.blocks + fallback) if run["type"] in ("user", "broadcast")
        )
        return list(dict.fromkeys(visible_text.label(run, self.names) for run in live))

    @property
    def _shown_blocks(self) -> list[Json]:
        return visible_text.shown_blocks(self.post)

    def __repr__(self) -> str:
        return f"<{self.ts} {self.names(self.user)}: {self.words!r}>"


@dataclass(frozen=True, repr=False)
class View(Surface):
    """A modal or a Home tab as it was when it was read."""

    pane: Pane

    @property
    def title(self) -> str:
        return str(self.pane.view["title"]["text"]) if "title" in self.pane.view else "Home"

    @property
    def blocks(self) -> list[Json]:
        return list(self.pane.view["blocks"])

    @property
    def fields(self) -> Json:
        """Each input's initial value, by its label."""
        return {forms.label(block): forms.initial(block["element"]) for block in forms.inputs(self.blocks)}

    def __repr__(self) -> str:
        return f"<{self.title}: {self.words!r}>"
