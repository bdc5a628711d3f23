"""The threads that draw Home after a click is acknowledged, as that waits on Slack for channels and links."""

import time
from collections.abc import Callable, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress

from agents.base import Failure
from bot.store.coordinator import Coordinator
from bot.store.tables import RunRow

LANES = 4
LINKS_KEPT = 600
"""Seconds for which a link is kept, since each click redraws every link, and each costs a call to Slack."""


class HomePublisher:
    def __init__(self, coordinator: Coordinator | None = None) -> None:
        self._coordinator = coordinator or Coordinator()
        self._lanes = [ThreadPoolExecutor(1, "home") for _ in range(LANES)]
        self._fetchers = ThreadPoolExecutor(16, "link")
        self._links: dict[int, tuple[float, str]] = {}

    def submit(self, user: str, draw: Callable[[], None]) -> Future[None]:
        """Queue a drawing. One person's run in turn, among all workers, so an older one never lands last."""
        return self._lanes[hash(user) % LANES].submit(self._coordinator.holding(f"home {user}")(draw))

    def links(self, runs: Iterable[RunRow], link_to: Callable[[RunRow], str | None]) -> dict[int, str]:
        """Return links to the runs' threads, by run. Those that are not cached are fetched in parallel."""
        now = time.monotonic()
        known = self._links = {run: link for run, link in self._links.copy().items() if now < link[0]}
        missing = {run.id: self._fetchers.submit(link_to, run) for run in runs if run.id not in known}
        for run, fetching in missing.items():
            with suppress(Failure):  # Slack is limiting calls, and the id alone will do.
                if url := fetching.result():
                    known[run] = (now + LINKS_KEPT, url)
        return {run: url for run, (_, url) in known.copy().items()}

    def close(self) -> None:
        for pool in (*self._lanes, self._fetchers):
            pool.shutdown()
