"""What a tool loop needs from whoever runs it."""

from collections.abc import Sequence
from typing import Protocol


class Checkpoint(Protocol):
    """Bound to one run. What is saved outlives a Continue, a Retry and a restart."""

    def load(self, key: str) -> str | None: ...

    def save(self, key: str, body: str) -> None: ...

    def discard(self, key: str) -> None: ...

    def steering(self) -> Sequence[str]:
        """Everything that approvers have written in the thread so far, oldest first."""

    def alive(self) -> bool:
        """False once the step is no longer wanted. It is asked a few times a second."""
