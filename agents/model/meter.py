"""What calls cost, and the interface through which they are paid for.

Prices come from the list that genai-prices ships with. It is slow to import, so only a lookup imports it.
"""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Protocol

if TYPE_CHECKING:
    from genai_prices.types import PriceCalculation


@dataclass(frozen=True)
class Usage:
    input_tokens: int
    """The input tokens, not counting those read from or written to the cache."""
    output_tokens: int
    cache_read_tokens: int
    cache_write_tokens: int
    usd: float
    whole: bool = False
    """Whether the reply ended. If not, its output is an estimate."""


UNBILLED = Usage(0, 0, 0, 0, 0.0)


class Meter(Protocol):
    """Pays for one step's calls. Whatever it raises reaches the agent's caller unchanged."""

    def recall(self, key: str) -> str | None:
        """Return the JSON of a validated reply to the request with this hash."""

    def reserve(self, model: str, usd: float) -> int:
        """Reserve the most that an attempt can cost, before it is made. May wait, or raise to forbid it."""

    def note(self, reservation: int, usage: Usage) -> None:
        """Record the cost so far, now and then while a reply arrives, in case the process is killed."""

    def settle(self, reservation: int, usage: Usage) -> None:
        """Record what an attempt cost, however it ended."""

    def remember(self, key: str, reply: str) -> None: ...


def has_price(model: str) -> bool:
    try:
        return _price(model, 1, 1).total_price > 0
    except LookupError:
        return False


def priced(model: str, input_tokens: int, output_tokens: int, cache_read: int, cache_write: int) -> Usage:
    # Anthropic counts cached tokens beside the input, genai-prices as part of it.
    price = _price(model, input_tokens + cache_read + cache_write, output_tokens, cache_read, cache_write)
    return Usage(input_tokens, output_tokens, cache_read, cache_write, float(price.total_price))


def greatest_cost(model: str, input_tokens: int, output_tokens: int, caching: bool = False) -> float:
    """Return the most that a call can cost.

    With `caching`, all the input may have to be written to the cache, which costs more than reading it.
    """
    # Input that overflows the context window is refused, free of charge.
    window = _price(model, 0, 0).model.context_window or input_tokens
    read = min(input_tokens, window)
    return float(_price(model, read, output_tokens, cache_write=read if caching else 0).total_price)


def _price(
    model: str, read: int, written: int, cache_read: int = 0, cache_write: int = 0
) -> "PriceCalculation":
    import genai_prices

    usage = genai_prices.Usage(
        input_tokens=read, output_tokens=written, cache_read_tokens=cache_read, cache_write_tokens=cache_write
    )
    return genai_prices.calc_price(usage, model, provider_id="aws" if "anthropic." in model else "anthropic")
