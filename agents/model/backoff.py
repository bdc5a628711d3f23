"""How often a call is tried, and how long the pauses are."""

import random
import time
from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Backoff:
    attempts: int = 4
    first_wait: float = 2
    longest_retry_after: float = 60
    """Asked to wait longer, a step fails and says when to retry, which frees its worker."""
    sleep: Callable[[float], object] = time.sleep

    def wait(self, attempt: int, retry_after: float) -> None:
        # Steps run side by side and fail together; the jitter keeps them from coming back together.
        self.sleep(max(retry_after, self.first_wait * 2 ** (attempt - 1)) * random.uniform(1, 1.25))
