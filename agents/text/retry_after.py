"""Reads the Retry-After header, for Claude's API and for every other service."""

import datetime as dt
import math
import time
from email.utils import mktime_tz, parsedate_tz

LONGEST = 6 * 3600
"""Seconds. A wrong header must not stop work for longer than this."""


def retry_after(header: str | None) -> float | None:
    """Return the seconds that the header asks for, as a number or a date, or None if it does not say."""
    try:
        seconds = _seconds(header or "")
    except (ValueError, OverflowError):
        return None
    return min(max(seconds, 0), LONGEST) if math.isfinite(seconds) else None


def _seconds(header: str) -> float:
    if date := parsedate_tz(header):
        return mktime_tz(date) - time.time()
    if "T" in header:  # Zoom's daily limit gives an ISO date.
        return dt.datetime.fromisoformat(header).timestamp() - time.time()
    return float(header)
