"""One project's or one ticket's trouble holds up none of the poll's other work."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

log = logging.getLogger(__name__)


@contextmanager
def checking(what: str) -> Iterator[None]:
    """A failure is only logged, as the next poll tries again."""
    try:
        yield
    except Exception as error:
        log.warning("Could not check %s: %s: %s", what, type(error).__name__, error)
