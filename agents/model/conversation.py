"""The turns of a tool loop. They are only ever added to: newer models reject an edited history."""

from collections.abc import Sequence
from typing import Any, Literal, cast

from anthropic.types import Message, MessageParam
from pydantic import BaseModel

from agents.model.limits import Used
from agents.model.replies import content_blocks
from agents.model.sender import most_tokens
from agents.text.credentials import masked

Block = dict[str, Any]


class Turn(BaseModel):
    role: Literal["user", "assistant"]
    content: list[Block]


class Conversation(BaseModel):
    """A tool loop's turns. The last is always a user turn, which Claude has yet to answer."""

    turns: list[Turn]
    counted_tokens: int = 0
    """The API's own count of all before that last turn."""
    steering_delivered: int = 0
    remarks_delivered: int = 0
    progress: str | None = None
    used: Used | None = None
    """What had been used of the limits when an outage began.

    An outage neither uses them up nor renews them.
    """
    interrupted: dict[str, Any] | None = None
    """A reply whose calls had to wait for a service or a person. They are made again, with no new request."""
    is_masked: bool = False
    """Whether credentials were masked in it. An earlier release saved conversations unmasked."""

    def holds_credentials(self) -> bool:
        blocks = (block for turn in self.turns if turn.role == "user" for block in turn.content)
        texts = (block.get("text") or block.get("content") or "" for block in blocks)
        return not self.is_masked and any(masked(text) != text for text in texts)

    def say(self, text: str) -> None:
        self.turns[-1].content.append({"type": "text", "text": text})

    def add(self, reply: Message, results: Sequence[Block]) -> None:
        self.turns.append(Turn(role="assistant", content=content_blocks(reply)))
        self.turns.append(Turn(role="user", content=list(results)))
        used = reply.usage
        cached = (used.cache_read_input_tokens or 0) + (used.cache_creation_input_tokens or 0)
        self.counted_tokens = used.input_tokens + cached + used.output_tokens

    def messages(self) -> list[MessageParam]:
        """Return the turns as the API takes them.

        The last turn is marked to be written to the cache, and the user turn before it to be read. The API
        looks only 20 blocks back from a mark, and one turn of many calls can be longer.
        """
        messages = [turn.model_dump() for turn in self.turns]
        for message in messages[::-2][:2]:
            message["content"][-1]["cache_control"] = {"type": "ephemeral"}
        return cast("list[MessageParam]", messages)

    def most_tokens(self, opening: object) -> int:
        """Return an upper bound on the next request's tokens.

        `opening` is what a request holds besides the turns. After the first reply it has been counted.
        """
        last = self.turns[-1].content
        return self.counted_tokens + most_tokens(last if self.counted_tokens else [opening, last])
