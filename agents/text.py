"""Words and days as a card shows them."""

import datetime as dt


def clipped(text: str, limit: int = 200) -> str:
    """On one line."""
    text = " ".join(text.split())
    return text if len(text) <= limit else f"{text[: limit - 1]}…"


def day(date: dt.date) -> str:
    return f"{date:%a} {date.day} {date:%b %Y}"
