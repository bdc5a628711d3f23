"""Sends a filled-in prompt to Claude, and returns a validated reply or a tool's result.

The SDK takes a second or more to import, so it is loaded by making a Claude, which offline commands never do.
"""

from __future__ import annotations

import hashlib
import json
import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Literal, cast

from agents.base import Reply, Result, Tier, Unworkable
from agents.model.access import Access
from agents.model.limits import LoopLimits
from agents.model.meter import Meter
from agents.model.replies import Invalid, content_blocks, require_finished, validated
from agents.prompting.template import Prompt
from agents.text.credentials import MASK, masked
from agents.tools import Checkpoint, Progress, Tool

if TYPE_CHECKING:
    from anthropic.types import Message, MessageParam, OutputConfigParam

    from agents.model.sender import Request

DEFAULT_MODELS: Mapping[Tier, str] = {
    "deep": "claude-opus-5-6",
    "standard": "claude-sonnet-5-6",
    "quick": "claude-haiku-5-5",
}
EFFORT: Mapping[Tier, Literal["low", "medium", "high"]] = {
    "deep": "high",
    "standard": "medium",
    "quick": "low",
}
MAX_TOKENS: Mapping[Tier, int] = {"deep": 64_000, "standard": 48_000, "quick": 32_000}
"""The most tokens in a reply, thinking included.

150 items from a two-hour meeting take about 15,000, and the rest is room to think.
"""
WITHOUT_EFFORT = "claude-haiku-4"

REPAIR = "That reply could not be used:\n{problems}\nSend the whole reply again, corrected, as JSON alone."
ABOUT_MASKS = (
    f"\n\nWhere {MASK} stands for a value above, the original has something that looks like a credential, "
    "which is hidden from you. The mask itself is not in the original, so it is no fault there."
)
"""Added to masked material, or a reviewer would take the mask for a placeholder that was left in the code."""


class Claude:
    """The client. One serves every thread, as all that belongs to a call is in its arguments."""

    def __init__(
        self,
        access: Access,
        models: Mapping[Tier, str],
        *,
        retry_pause: float = 1,
        timeout: float = 300,
    ) -> None:
        """Make a client. `timeout` is the longest silence in seconds, not the longest reply."""
        from agents.model.sender import Sender

        self._sender = Sender(access, retry_pause, timeout)
        self._models = dict(models)

    def ask(
        self,
        tier: Tier,
        prompt: Prompt,
        material: Mapping[str, object],
        reply: type[Reply],
        meter: Meter,
        alive: Callable[[], bool] = lambda: True,
        longest: int | None = None,
    ) -> Reply:
        from agents.model.schemas import schema_of
        from agents.model.sender import most_tokens

        schema = {"title": reply.__name__, **schema_of(reply)}
        request = self._request(
            tier, *prompt.render(material), {"format": {"type": "json_schema", "schema": schema}}
        )
        request["max_tokens"] = longest or request["max_tokens"]
        key = hashlib.sha256(json.dumps(request).encode()).hexdigest()
        if recalled := meter.recall(key):
            with suppress(Invalid):
                return validated(recalled, reply, schema)

        # Earlier thinking is billed in full, but sent as a summary.
        sealed_tokens = 0
        for _ in ("first try", "repair"):
            message = self._sender.send(request, meter, most_tokens(request) + sealed_tokens, alive)
            require_finished(message)
            try:
                result = validated(_text(message), reply, schema)
            except Invalid as problems:
                request["messages"] += _repair_turns(message, problems)
                sealed_tokens = message.usage.output_tokens
            else:
                meter.remember(key, _text(message))
                return result
        raise Unworkable("Claude's reply was not in the required form, even after a correction. Retry.")

    def converse(
        self,
        tier: Tier,
        prompt: Prompt,
        material: Mapping[str, object],
        tools: Sequence[Tool[Result]],
        meter: Meter,
        checkpoint: Checkpoint,
        limits: LoopLimits,
        progress: Progress | None = None,
    ) -> Result:
        """Let Claude use the tools until one has a result, going on from the checkpoint if there is one."""
        from agents.model.loop import Loop

        first = self._request(tier, *prompt.render(material), {})
        return Loop(self._sender, first, tools, meter, checkpoint, limits, progress).run()

    def check(self) -> None:
        """Check that each model answers, or raise Failure. It costs less than a cent."""
        for model in dict.fromkeys(self._models.values()):
            self._sender.check(model)

    def _request(self, tier: Tier, brief: str, material: str, output: OutputConfigParam) -> Request:
        """Build a request. Credentials are masked again here, as an earlier release stored text unmasked."""
        model, brief, material = self._models[tier], masked(brief), masked(material)
        if MASK in material:
            material += ABOUT_MASKS
        if WITHOUT_EFFORT not in model:
            output = {**output, "effort": EFFORT[tier]}
        return {
            "model": model,
            "max_tokens": MAX_TOKENS[tier],
            "system": [{"type": "text", "text": brief}] if brief else [],
            "messages": [{"role": "user", "content": material}],
            "output_config": output,
        }


def _text(message: Message) -> str:
    """Return the reply's text, less the code fence that it may have where no schema is enforced."""
    text = "".join(block.text for block in message.content if block.type == "text")
    fenced = re.fullmatch(r"```(?:json)?(.+)```", text.strip(), re.DOTALL)
    return fenced[1] if fenced else text


def _repair_turns(message: Message, problems: Invalid) -> list[MessageParam]:
    complaint: MessageParam = {"role": "user", "content": REPAIR.format(problems=problems)}
    if not _text(message).strip():
        # The API takes no blank turn.
        return [complaint]
    return [cast("MessageParam", {"role": "assistant", "content": content_blocks(message)}), complaint]
