"""Keeps all the model calls of one command within one spending cap."""

import threading
from itertools import count

from agents.base import Failure
from agents.model import Usage


class SpendCap:
    """A Meter with a cap. It reuses no reply, since it is the model that is being measured."""

    def __init__(self, cap: float) -> None:
        self._cap = cap
        self._numbers = count()
        self._changed = threading.Condition()
        self._held: dict[int, float] = {}
        self._closed = False
        self._lost = 0.0
        self.spent = 0.0
        """Dollars by the API's own count of tokens, except for the output of a call that broke off."""

    @property
    def unknown(self) -> float:
        """The most that unfinished calls and crashed cases can have cost, beyond `spent`."""
        with self._changed:
            return self._lost + sum(self._held.values())

    def recall(self, key: str) -> None:
        return None

    def remember(self, key: str, reply: str) -> None:
        pass

    def reserve(self, model: str, usd: float) -> int:
        reservation, held = self.hold(usd)
        if held < usd:
            self.pay(reservation, 0)
            cost = f"The next call could cost ${usd:.2f}"
            raise Failure(f"{cost}, more than is left of ${self._cap:.2f}. Raise --max-usd.")
        return reservation

    def note(self, reservation: int, usage: Usage) -> None:
        pass

    def settle(self, reservation: int, usage: Usage) -> None:
        self.pay(reservation, usage.usd)

    def hold(self, usd: float) -> tuple[int, float]:
        """Reserve this much, or all that is left, and return the reservation with its amount.

        It first waits for the calls in flight, since they return most of what they have reserved.
        """
        with self._changed:
            self._changed.wait_for(lambda: self._closed or usd <= self._left or not self._held)
            if self._closed:
                raise Failure("It was stopped.")
            reservation = next(self._numbers)
            self._held[reservation] = max(min(usd, self._left), 0)
            return reservation, self._held[reservation]

    def pay(self, reservation: int, usd: float | None) -> None:
        """Replace a reservation with the actual cost, which is None if it is unknown."""
        with self._changed:
            held = self._held.pop(reservation)
            if usd is None:
                self._lost += held
            else:
                self.spent += usd
            self._changed.notify_all()

    def is_open(self) -> bool:
        return not self._closed

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify_all()

    @property
    def _left(self) -> float:
        return self._cap - self.spent - self.unknown
