"""Keeps each run's messages in Slack matching its rows, by deciding when to redraw which run.

A change to a run schedules a round, which writes every message that differs. A click does not wait for a
round: its cards are updated at once. Workers share the runs out, or each would draw every change only to
find that another had sent it.
"""

import logging
import threading
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress

from sqlalchemy import select, update

from bot.engine.core import Engine
from bot.engine.ledger import Ledger
from bot.slack.api import Api, RateLimited, SlackRefusal, is_temporary
from bot.slack.attachments import AttachFailed
from bot.slack.layouts import Layouts
from bot.slack.message_writer import MessageWriter
from bot.slack.parts import STATUS
from bot.slack.rate_limit import UpdateLimit
from bot.slack.thread_snapshot import ThreadSnapshot
from bot.store import runs
from bot.store.coordinator import Coordinator
from bot.store.tables import IntentRow, RunRow

log = logging.getLogger(__name__)

DEBOUNCE = 0.1
"""Seconds for which changes collect before they are drawn."""
LOCKED_PAUSE = 0.5
"""Seconds before a run that another worker is drawing is tried again."""
LEFT_TO_OTHERS = 60
"""Seconds after which any worker may draw a change in another's share, in case that one can't."""
OUTAGE_PAUSE = 15
LONGEST_PAUSE = 3600


class MessageSync:
    def __init__(self, api: Api, updates_per_minute: int, coordinator: Coordinator, layouts: Layouts) -> None:
        self._api, self._coordinator, self._layouts = api, coordinator, layouts
        self._limit = UpdateLimit(updates_per_minute, coordinator)
        self._changed = threading.Condition()
        self._due: dict[int, float] = {}
        self._busy: Counter[int] = Counter()
        """How many threads are drawing each run. A round starts only when none is."""
        self._noticed_at: dict[tuple[int, int], float] = {}
        """When each undrawn version of a run was first seen."""
        self._snapshots: dict[int, ThreadSnapshot] = {}
        """Kept for each run's next round. Slack takes a post a second, so a new thread needs many rounds."""
        self._failures: Counter[int] = Counter()
        # A rate limit that ends wakes every waiting run at once, and they would crowd a click off the CPU.
        self._rendering = threading.Lock()
        self._clicks = ThreadPoolExecutor(16, "redraw-click")
        self._open = True
        coordinator.subscribe("changed", self._on_change_elsewhere)
        coordinator.subscribe("try again", lambda _: self._end_pauses())

    @contextmanager
    def running(self, engine: Engine) -> Iterator[None]:
        self._database = engine.database
        self._writer = MessageWriter(engine, self._layouts, self._api, self._limit, self._coordinator)
        self.catch_up()
        dispatcher = threading.Thread(target=self._dispatch, name="painter")
        dispatcher.start()
        try:
            with self._clicks:
                yield
        finally:
            with self._changed:
                self._open = False
                self._changed.notify()
            dispatcher.join()

    def show(self, run: int) -> None:
        """Have a changed run redrawn soon, by the worker whose share it is."""
        if self._coordinator.has_share(run):
            self._schedule(run)
        else:
            self._coordinator.publish("changed", str(run))

    def redraw_now(self, run: int, clicked: str | None = None) -> None:
        """Redraw a run's cards at once, as someone has acted on it. `clicked` is the message to do first."""
        self._clicks.submit(self._after_click, run, clicked)

    def post_again(self, channel: str, ts: str) -> None:
        """Replace a message that someone has deleted, if it was one of a run's."""
        with self._database.read() as session:
            intent = session.scalar(
                select(IntentRow).filter_by(receipt=ts).join(RunRow).filter_by(channel=channel)
            )
        if intent and intent.run_id:
            Ledger(self._database).release(intent)
            self._schedule(intent.run_id)

    def catch_up(self, left_to_others: float = LEFT_TO_OTHERS) -> None:
        """Schedule the runs that another process has changed. One that waits out a fault is left be."""
        with self._database.read() as session:
            undrawn, now = runs.undrawn(session), time.monotonic()
        with self._changed:
            self._noticed_at = {change: self._noticed_at.get(change, now) for change in undrawn.items()}
            for (run, _), since in self._noticed_at.items():
                attended = run in self._due or run in self._busy or run in self._failures
                if not attended and (self._coordinator.has_share(run) or now - since >= left_to_others):
                    self._schedule(run)

    def try_again(self) -> None:
        """Have every worker draw now what it could not: Slack is back, or a channel is open again."""
        self._coordinator.publish("try again")

    def finish(self, seconds: float) -> None:
        """Wait for what can be drawn in this time. The rest stays undrawn, for whoever starts next."""
        end = time.monotonic() + seconds
        if seconds and self._coordinator.shared:
            self.catch_up(left_to_others=0)  # The others may be stopping too.
        while time.monotonic() < end:
            with self._changed:
                if not self._busy and all(due > end for due in self._due.values()):
                    return
            time.sleep(DEBOUNCE / 4)

    def _schedule(self, run: int, after: float = DEBOUNCE) -> None:
        with self._changed:
            due = time.monotonic() + after
            self._due[run] = min(due, self._due.get(run, due))
            self._changed.notify()

    def _on_change_elsewhere(self, run: str) -> None:
        if self._coordinator.has_share(int(run)):
            self._schedule(int(run))

    def _end_pauses(self) -> None:
        with self._changed:
            for run in {*self._failures.copy(), *self._busy}:
                self._schedule(run)
            self._failures.clear()

    def _after_click(self, run: int, clicked: str | None) -> None:
        with self._changed:
            self._busy[run] += 1
            self._due.pop(run, None)
        snapshot = None
        try:
            snapshot = self._update_cards(run, clicked)
        except Exception:
            log.exception("Could not redraw run %s after a click", run, extra={"run": run})
        with self._changed:
            # If a round has come due meanwhile, the run has changed again, and the snapshot is of no use.
            if self._due.pop(run, None) is None and snapshot and self._coordinator.has_share(run):
                self._snapshots[run] = snapshot
            self._busy -= Counter([run])
        self.show(run)  # A round does whatever is left, or has failed.

    def _update_cards(self, run: int, clicked: str | None) -> ThreadSnapshot:
        snapshot = self._writer.snapshot(run)
        posted = {name: intent.receipt for name, intent in snapshot.intents.items()}
        # A click in another message changes only the first one's counts, but a modal may change its results.
        status_waits = posted.get(STATUS) != clicked and (clicked or snapshot.is_progress(STATUS))
        names = [n for n in snapshot.parts if snapshot.differs(n) and not (n == STATUS and status_waits)]
        for number, name in enumerate(sorted(names, key=lambda name: posted[name] != clicked)):
            if snapshot.differs(name):
                self._writer.prioritize(run, name)
                with suppress(RateLimited):
                    snapshot = self._writer.write(snapshot, name, just_taken=not number) or snapshot
        return snapshot

    def _dispatch(self) -> None:
        # The lock is released first, as the pool waits for rounds that need it.
        with ThreadPoolExecutor(32, "redraw") as pool, self._changed:
            while self._open:
                now = time.monotonic()
                waits = {run: due - now for run, due in self._due.items() if run not in self._busy}
                for run in [run for run, wait in waits.items() if wait <= 0]:
                    del self._due[run], waits[run]
                    self._busy[run] += 1
                    pool.submit(self._round, run)
                self._changed.wait(min(waits.values(), default=None))

    def _round(self, run: int) -> None:
        earlier = self._snapshots.pop(run, None)
        try:
            with self._coordinator.trying(f"paint {run}") as mine:
                # A worker that is drawing the run may have read it before this change.
                wait = self._write_all(run, earlier) if mine else LOCKED_PAUSE
            del self._failures[run]
        except Exception as error:
            failures = self._failures[run]
            self._failures[run] = failures + 1
            wait = min(2**failures, OUTAGE_PAUSE if is_temporary(error) else LONGEST_PAUSE)
            log.error(
                "Could not draw run %s, and will try again in %s s: %r", run, wait, error, extra={"run": run}
            )
        with self._changed:
            self._busy -= Counter([run])
            self._changed.notify()
            if wait is not None:
                self._schedule(run, wait)

    def _write_all(self, run: int, earlier: ThreadSnapshot | None) -> float | None:
        """Write every message that differs. Return the seconds until the next round, if one is needed."""
        with self._rendering:
            snapshot = self._writer.snapshot(run, earlier)
            outdated = snapshot.outdated()
        waits: list[float] = []
        declined: SlackRefusal | AttachFailed | None = None
        for name in outdated:
            is_new = name not in snapshot.intents
            try:
                if is_new:
                    if not snapshot.parts[name].ready:
                        continue
                    self._api.require_turn_to_post(snapshot.channel(name))
                if newer := self._writer.write(snapshot, name, just_taken=name == outdated[0]):
                    self._snapshots[run] = newer
                    return 0  # There may now be messages that belong before the next.
            except RateLimited as wait:
                waits.append(wait.retry_after)
                if is_new:
                    break  # Later posts must not overtake this one.
            except (SlackRefusal, AttachFailed) as refusal:
                if is_new and name == STATUS:
                    raise
                declined = refusal  # One message that Slack won't take holds up no other.
        if waits:
            self._snapshots[run] = snapshot
            return min(waits)
        if declined:
            raise declined
        drawn = update(RunRow).filter_by(id=run, version=snapshot.run.version).values(undrawn=False)
        with self._database.write() as session:
            return None if session.scalar(drawn.returning(RunRow.id)) else DEBOUNCE
