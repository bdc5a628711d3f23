"""What a measure reports."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Row:
    measure: str
    figures: str
    target: str
    met: bool
