"""The client for Claude. No other package imports the Anthropic SDK."""

from agents.model.access import Access, Provider
from agents.model.claude import DEFAULT_MODELS, Claude
from agents.model.limits import GaveUp, LoopLimits
from agents.model.meter import Meter, Usage, has_price
from agents.tools import Checkpoint

__all__ = [
    "DEFAULT_MODELS",
    "Access",
    "Checkpoint",
    "Claude",
    "GaveUp",
    "LoopLimits",
    "Meter",
    "Provider",
    "Usage",
    "has_price",
]
