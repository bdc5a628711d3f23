"""What a feature adds to Home."""

import datetime as dt
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass

from bot.slack import blocks as b
from bot.slack.blocks import Block

Links = Mapping[int, str]
"""The links to runs' threads, by run. A run has none if Slack could not give it."""


@dataclass(frozen=True)
class HomeSection:
    """One part of a person's Home. It is drawn in a second step, so that all links are fetched together."""

    runs: Sequence[int]
    """Every run whose words it shows. Home is drawn again if one of them is forgotten or made private."""
    draw: Callable[[Links, dt.date], Iterable[Block]]
    """Is given the links to those runs, and today's date in the person's time zone."""


def linked(label: str, url: str | None) -> Block:
    return b.link(url, label) if url else b.words(label)
