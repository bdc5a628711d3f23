"""The one door to Claude."""

from agents.model.checkpoint import Checkpoint
from agents.model.claude import DEFAULT_MODELS, Claude
from agents.model.limits import GaveUp, LoopLimits
from agents.model.meter import Meter, Usage
from agents.model.prices import has_price

__all__ = [
    "DEFAULT_MODELS",
    "Checkpoint",
    "Claude",
    "GaveUp",
    "LoopLimits",
    "Meter",
    "Usage",
    "has_price",
]
