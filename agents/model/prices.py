"""Dollars for tokens, from the list that genai-prices ships with.

That list is slow to import, so only a command that needs a price does.
"""

from typing import TYPE_CHECKING

from agents.model.meter import Usage

if TYPE_CHECKING:
    from genai_prices.types import PriceCalculation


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
    """With `caching`, all the input may have to be written to the cache, which costs more than reading it."""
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
    return genai_prices.calc_price(usage, model, provider_id="anthropic")
