"""Formats words, times and days for cards."""

import datetime as dt
from collections.abc import Sequence

from agents.text.credentials import masked


def clipped(text: str, limit: int = 200) -> str:
    """Put a text on one line, and cut it to a length."""
    return cut(" ".join(text.split()), limit)


def cut(text: str, limit: int) -> str:
    """Cut a text to a length.

    Credentials are masked before a cut, after which they could not be recognised.
    """
    text = text if len(text) <= limit else masked(text)
    return text if len(text) <= limit else f"{text[: limit - 1]}…"


def lines_of(text: str) -> list[str]:
    """Split a text into lines as git counts them, which splitlines() does not."""
    return [line.removesuffix("\r") for line in text.removesuffix("\n").split("\n")] if text else []


def counted(number: int, one: str, many: str | None = None) -> str:
    return f"{number} {one if number == 1 else many or one + 's'}"


def dollars(usd: float) -> str:
    """Format an amount of dollars. Whatever was spent shows as at least a cent."""
    return f"${max(usd, 0.01) if usd else 0:,.2f}"


def short(hash: str) -> str:
    """Shorten the hash of a commit or of a prompt."""
    return hash[:8]


def lasting(seconds: float) -> str:
    hours = int(seconds // 3600)
    return (
        counted(hours // 24, "day") if hours >= 48 else counted(hours, "hour") if hours else "under an hour"
    )


def clock(seconds: float) -> str:
    """Format a time in a meeting as 4:05, or 1:04:05."""
    minutes, second = divmod(int(seconds), 60)
    return f"{minutes // 60}:{minutes % 60:02}:{second:02}" if minutes >= 60 else f"{minutes}:{second:02}"


def day(date: dt.date) -> str:
    return f"{date:%a} {date.day} {date:%b %Y}"


def shares(texts: Sequence[str], room: int) -> list[int]:
    """Divide the room among the texts.

    Short ones get all they need, so that one long text cannot crowd out the rest.
    """
    given = [0] * len(texts)
    for done, index in enumerate(sorted(range(len(texts)), key=lambda index: len(texts[index]))):
        given[index] = min(len(texts[index]), room // (len(texts) - done))
        room -= given[index]
    return given
