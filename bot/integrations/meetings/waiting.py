"""Decides how long a transcript is waited for, counting from the end of its meeting."""

import datetime as dt

from bot.integrations.polled import NotReady

WHILE_PROCESSING = dt.timedelta(days=7)
"""For a transcript that the service says it is making."""
LONGEST_PAUSE = dt.timedelta(minutes=15)


def wait_for_transcript(service: str, ended: dt.datetime, patience: dt.timedelta) -> None:
    """Raise NotReady, unless the meeting ended longer ago than `patience`."""
    waited = max(dt.datetime.now(dt.UTC) - ended, dt.timedelta())
    if waited < patience:
        pause = min(waited / 10, LONGEST_PAUSE)
        raise NotReady(f"{service} has not finished the transcript yet.", pause.total_seconds())
