"""Estimates what a call will cost, before there is a request to count."""

from agents.model.meter import priced
from agents.prompting.template import Prompt

BYTES_A_TOKEN = 3
SCHEMA_TOKENS = 1500
"""For the reply's schema, or the tools' definitions."""


def cost_of_call(model: str, prompt: Prompt, material: int, reply: int) -> float:
    """Return the dollars for one call with this many bytes of material, and this many tokens of reply."""
    size = material + len(prompt.source) + sum(map(len, prompt.includes.values()))
    return priced(model, SCHEMA_TOKENS + size // BYTES_A_TOKEN, reply, 0, 0).usd
