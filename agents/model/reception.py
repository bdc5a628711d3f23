"""What has arrived of a streamed reply, and what that has cost."""

from dataclasses import replace

from anthropic.lib.streaming import ParsedMessageStreamEvent
from anthropic.types import Message
from anthropic.types import Usage as Counts

from agents.model.meter import UNBILLED, Usage
from agents.model.prices import priced

CHARACTERS_A_TOKEN = 3
"""On the low side, since thinking is billed in full and streamed as a summary."""


class Reception:
    """One thread adds the events, and another may read at any time."""

    def __init__(self, model: str) -> None:
        self._model = model
        self._counts: Counts | None = None
        self._characters = 0
        self.message: Message | None = None
        """Set once it is whole. The SDK's `get_final_message` also accepts a stream that ends early."""

    def add(self, event: "ParsedMessageStreamEvent[None]") -> None:
        match event.type:
            case "message_start":
                self._counts = event.message.usage
            case "thinking":
                self._characters += len(event.thinking)
            case "input_json":
                self._characters += len(event.partial_json)
            case "text":
                self._characters += len(event.text)
            case "message_stop":
                self.message = event.message

    @property
    def begun(self) -> bool:
        return self._counts is not None

    def usage(self) -> Usage:
        """Nothing before `message_start`. Then its input, and the output so far, counted or estimated."""
        if message := self.message:
            counts, written = message.usage, message.usage.output_tokens
        elif self._counts:
            counts = self._counts
            written = max(counts.output_tokens, self._characters // CHARACTERS_A_TOKEN)
        else:
            return UNBILLED
        cached = counts.cache_read_input_tokens or 0, counts.cache_creation_input_tokens or 0
        return replace(priced(self._model, counts.input_tokens, written, *cached), whole=bool(message))
