"""Makes each run's messages in Slack match its rows.

A message has one writer at a time, which draws the latest state, so changes merge and none is undone.
Workers share the runs out, or each would draw every change only to find that another had sent it.
"""

import logging
import threading
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial

from sqlalchemy import select, update

from bot.engine.core import Engine
from bot.engine.ledger import Ledger
from bot.slack.api import TIMEOUT, Api, Declined, Wait, is_passing
from bot.slack.attachments import Attacher, Attachment, Unattached, is_file
from bot.slack.blocks import Message, clip
from bot.slack.feature import SlackFeature
from bot.slack.parts import APART, STATUS
from bot.slack.rate_limit import UpdateLimit
from bot.slack.thread_snapshot import ThreadSnapshot, drawn_of, key_of
from bot.store import runs
from bot.store.coordinator import Coordinator
from bot.store.tables import IntentRow, RunRow

log = logging.getLogger(__name__)

GATHER = 0.1
"""Seconds for which changes collect before they are drawn."""
ELSEWHERE = 0.5
LEFT_TO_OTHERS = 60
"""Seconds after which a change in another worker's share is anyone's to draw, in case that one can't."""
OUTAGE_PAUSE = 15
LONGEST_PAUSE = 3600
BAD_CONTENT = {
    "invalid_arguments",
    "invalid_blocks",
    "invalid_blocks_format",
    "msg_blocks_too_long",
    "msg_too_long",
}
"""Slack will refuse the same message again."""
REFUSED = "refused"
"""In the ledger, in place of a hash: the message is a notice that Slack refused its content."""


class MessageSync:
    def __init__(
        self, api: Api, updates_per_minute: int, coordinator: Coordinator, features: Sequence[SlackFeature]
    ) -> None:
        self._api, self._coordinator, self._features = api, coordinator, features
        self._changed = threading.Condition()
        self._due: dict[int, float] = {}
        self._busy: set[int] = set()
        self._noticed: dict[tuple[int, int], float] = {}
        self._clicked: set[str] = set()
        self._unfinished: dict[int, ThreadSnapshot] = {}
        self._failures: Counter[int] = Counter()
        self._limit = UpdateLimit(updates_per_minute, coordinator)
        # A rate limit that ends wakes every waiting run at once, and they would crowd a click off the CPU.
        self._one_round_at_a_time = threading.Lock()
        self._answers = ThreadPoolExecutor(16, "answer")
        self._open = True
        coordinator.hear("changed", self._hear_of)
        coordinator.hear("try again", lambda _: self._end_pauses())

    @contextmanager
    def running(self, engine: Engine) -> Iterator[None]:
        self._engine, self._ledger = engine, Ledger(engine.database)
        self._attacher = Attacher(self._api, self._ledger)
        self.catch_up()
        dispatcher = threading.Thread(target=self._dispatch, name="painter")
        dispatcher.start()
        try:
            with self._answers:
                yield
        finally:
            with self._changed:
                self._open = False
                self._changed.notify()
            dispatcher.join()

    def catch_up(self, left_to_others: float = LEFT_TO_OTHERS) -> None:
        """With what another process has changed. A run that is waiting out a fault goes on waiting."""
        with self._engine.database.read() as session:
            undrawn, now = runs.undrawn(session), time.monotonic()
        with self._changed:
            self._noticed = {change: self._noticed.get(change, now) for change in undrawn.items()}
            for (run, _), since in self._noticed.items():
                attended = run in self._due or run in self._busy or run in self._failures
                if not attended and (self._coordinator.has_share(run) or now - since >= left_to_others):
                    self._come_back(run)

    def try_again(self) -> None:
        """Has every worker draw now what it could not: Slack is back, or a channel is open again."""
        self._coordinator.tell("try again")

    def finish(self, seconds: float) -> None:
        """Waits for what can be drawn in this time. The rest stays undrawn, for whoever comes next."""
        end = time.monotonic() + seconds
        if seconds and self._coordinator.shared:
            self.catch_up(left_to_others=0)  # They may be stopping too.
        while time.monotonic() < end:
            with self._changed:
                if not self._busy and all(due > end for due in self._due.values()):
                    return
            time.sleep(GATHER / 4)

    def show(self, run: int) -> None:
        if self._coordinator.has_share(run):
            self._come_back(run)
        else:
            self._coordinator.tell("changed", str(run))

    def answer(self, run: int, clicked: str | None = None) -> None:
        """Redraw a run's cards at once, as someone has acted on it. `clicked` is the message to do first."""
        self._answers.submit(self._answer, run, clicked)

    def post_again(self, channel: str, ts: str) -> None:
        with self._engine.database.read() as session:
            intent = session.scalar(
                select(IntentRow).filter_by(receipt=ts).join(RunRow).filter_by(channel=channel)
            )
        if intent and intent.run_id:
            self._ledger.release(intent)
            self._come_back(intent.run_id)

    def _answer(self, run: int, clicked: str | None) -> None:
        try:
            snapshot = self._redraw(self._snapshot(run), clicked)
            if self._coordinator.has_share(run):
                self._unfinished[run] = snapshot
        except Exception:
            log.exception("Could not redraw run %s after a click", run, extra={"run": run})
        # Whatever is left, or has failed, is the ordinary round's to do.
        self.show(run)

    def _redraw(self, snapshot: ThreadSnapshot, clicked: str | None) -> ThreadSnapshot:
        posted = {name: snapshot.drawn[name] for name in snapshot.outdated() if name in snapshot.drawn}
        for name, intent in sorted(posted.items(), key=lambda item: item[1].receipt != clicked):
            if intent.receipt and name in snapshot.parts and (name != STATUS or intent.receipt == clicked):
                self._clicked.add(intent.key)
                with suppress(Wait):
                    snapshot = self._draw(snapshot, name)
        return snapshot

    def _come_back(self, run: int, after: float = GATHER) -> None:
        with self._changed:
            due = time.monotonic() + after
            self._due[run] = min(due, self._due.get(run, due))
            self._changed.notify()

    def _hear_of(self, run: str) -> None:
        if self._coordinator.has_share(int(run)):
            self._come_back(int(run))

    def _end_pauses(self) -> None:
        with self._changed:
            for run in {*self._failures.copy(), *self._busy}:
                self._come_back(run)
            self._failures.clear()

    def _dispatch(self) -> None:
        with ThreadPoolExecutor(32, "paint") as pool, self._changed:  # In this order: workers need the lock.
            while self._open:
                waiting = {
                    run: due - time.monotonic() for run, due in self._due.items() if run not in self._busy
                }
                for run in [run for run, wait in waiting.items() if wait <= 0]:
                    del self._due[run], waiting[run]
                    self._busy.add(run)
                    pool.submit(self._round, run)
                self._changed.wait(min(waiting.values(), default=None))

    def _round(self, run: int) -> None:
        last = self._unfinished.pop(run, None)
        try:
            with self._coordinator.trying(f"paint {run}") as mine:
                # The worker that is at it may have looked before this change.
                wait = self._paint(run, last) if mine else ELSEWHERE
            del self._failures[run]
        except Exception as error:
            failures = self._failures[run]
            self._failures[run] = failures + 1
            wait = min(2**failures, OUTAGE_PAUSE if is_passing(error) else LONGEST_PAUSE)
            log.error(
                "Could not draw run %s, and will try again in %s s: %r", run, wait, error, extra={"run": run}
            )
        with self._changed:
            self._busy.discard(run)
            self._changed.notify()
            if wait is not None:
                self._come_back(run, wait)

    def _paint(self, run: int, last: ThreadSnapshot | None) -> float | None:
        """Returns how long to wait before finishing the job, if it isn't finished."""
        with self._one_round_at_a_time:
            snapshot = (last and self._resumed(last)) or self._snapshot(run)
            outdated = snapshot.outdated()
        waits: list[float] = []
        declined: Declined | Unattached | None = None
        for name in outdated:
            try:
                if name not in snapshot.drawn:
                    if not snapshot.parts[name].ready:
                        continue
                    self._api.require_turn_to_post(snapshot.run.channel)
                if (newer := self._draw(snapshot, name)) is not snapshot:
                    self._unfinished[run] = newer
                    return 0  # There may now be messages that belong before the next.
            except Wait as wait:
                waits.append(wait.seconds)
                if name not in snapshot.drawn:
                    break  # Later posts must not overtake this one.
            except (Declined, Unattached) as refusal:
                if name == STATUS and name not in snapshot.drawn:
                    raise
                declined = refusal  # One message that Slack won't take holds up no other.
        if waits:
            self._unfinished[run] = snapshot
            return min(waits)
        if declined:
            raise declined
        drawn = update(RunRow).filter_by(id=run, version=snapshot.run.version).values(undrawn=False)
        with self._engine.database.write() as session:
            return None if session.scalar(drawn.returning(RunRow.id)) else GATHER

    def _snapshot(self, run_id: int) -> ThreadSnapshot:
        with self._engine.view(run_id) as run:
            return ThreadSnapshot.of(run)

    def _resumed(self, last: ThreadSnapshot) -> ThreadSnapshot | None:
        """None if the run has moved on. A thread takes a round for each post, and drawing it is the cost."""
        with self._engine.database.read() as session:
            if session.scalar(select(RunRow.version).filter_by(id=last.run.id)) != last.run.version:
                return None
            return replace(last, drawn=drawn_of(session, last.run.id))

    def _draw(self, snapshot: ThreadSnapshot, name: str) -> ThreadSnapshot:
        """Post, update or delete one message. Returns the picture, taken again if the run has moved on.

        A post then waits for a new round, as it can't be moved if another turns out to belong before it.
        """
        run, key = snapshot.run, key_of(snapshot.run.id, name)
        with self._coordinator.holding(key):
            with self._engine.database.read() as session:
                intent = session.get(IntentRow, key)
                version = session.scalar(select(RunRow.version).filter_by(id=run.id))
                unheaded = run.thread or name == STATUS or name.startswith(APART)
                head = None if unheaded else session.get(IntentRow, key_of(run.id, STATUS))
            if version != run.version:
                snapshot = self._snapshot(run.id)
            part, parent = snapshot.parts.get(name), head.receipt if head else run.thread
            if intent and not self._ledger.look(
                intent, partial(self._api.find, run.channel, parent), TIMEOUT
            ):
                self._ledger.release(intent)
                intent = None
            if part and part.ready and not intent and (version == run.version or name == STATUS):
                self._post(key, run, parent, part.message)
            elif (
                part and intent and isinstance(part.message, Message) and intent.content != part.message.hash
            ):
                self._update(snapshot.run, intent, part.message)
            elif intent and not part:
                self._delete(run, parent, intent)
            self._clicked.discard(key)
        return snapshot

    def _post(self, key: str, run: RunRow, parent: str | None, message: Message | Attachment) -> None:
        if isinstance(message, Attachment):
            self._attacher.attach(key, run, parent, message)
            return
        try:
            self._ledger.create(self._api.posting(key, run.channel, parent, message, run.id))
        except Declined as refusal:
            if refusal.code in BAD_CONTENT:
                posting = self._api.posting(key, run.channel, parent, _refused(message, refusal), run.id)
                self._ledger.create(replace(posting, content=REFUSED))
            raise

    def _update(self, run: RunRow, intent: IntentRow, message: Message) -> None:
        if intent.key in self._clicked or run.state == "forgotten":
            self._limit.take()
        elif intent.key == key_of(run.id, STATUS):
            self._limit.take_for_progress()
        else:
            self._limit.take_for_cards()
        self._doubt(intent)
        try:
            self._edit(run, intent, message)
        except Declined as refusal:
            if refusal.code in BAD_CONTENT:
                if intent.content != REFUSED:
                    self._edit(run, intent, _refused(message, refusal))
                self._ledger.updated(intent, REFUSED)
            if refusal.code != "message_not_found":
                raise
            # Someone deleted it, but its cards still need deciding.
            self._ledger.release(intent)
            raise Wait(0) from None
        self._ledger.updated(intent, message.hash)

    def _edit(self, run: RunRow, intent: IntentRow, message: Message) -> None:
        content = {"text": message.text, "blocks": message.blocks, "parse": "none"}
        self._api.call("chat.update", channel=run.channel, ts=intent.receipt, **content)

    def _delete(self, run: RunRow, parent: str | None, intent: IntentRow) -> None:
        self._doubt(intent)
        if is_file(intent):
            self._attacher.detach(intent, run, parent)
        else:
            self._api.delete(run.channel, intent.receipt)
        self._ledger.release(intent)

    def _doubt(self, intent: IntentRow) -> None:
        """Before a change: after a crash, a message that is to say what it said before must be drawn too."""
        if intent.content:
            self._ledger.updated(intent, None)


def _refused(message: Message, refusal: Declined) -> Message:
    """With no blocks, so that Slack has nothing to refuse. The message itself is tried again later."""
    return Message(
        f"⚠️ Slack refused to show a message here ({refusal.code}): {clip(message.summary, 60)}\n"
        "Nothing is lost, and cards that wait for a decision are also in Home. "
        "Tell whoever runs the bot: its log has the details.",
        [],
    )
