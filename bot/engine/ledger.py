"""The ledger of outside writes. With it, a crash or a lost answer never makes a second copy."""

import logging
import time
import uuid
from collections.abc import Callable
from dataclasses import dataclass

from sqlalchemy import delete, update
from sqlalchemy.orm import Session

from agents.base import Failure, Unavailable
from agents.records import Ref
from bot import logs
from bot.guards import ledger_write
from bot.store.database import Database
from bot.store.tables import IntentRow

log = logging.getLogger(__name__)

SENDS = 3


def has_arrived(session: Session, ref: Ref) -> bool:
    """Return whether this very revision is what is outside."""
    intent = session.get(IntentRow, IntentRow.of(ref.id))
    return bool(intent and intent.receipt and intent.content == ref.hash)


class Unsure(Exception):
    """It is unknown whether the thing was created, and only a person can settle that."""


@dataclass(frozen=True)
class WriteRequest:
    """How to create one thing outside, and how to find it again.

    `send` and `find` take the marker and return the receipt. `send` raises Failure if it surely failed.
    """

    key: str
    send: Callable[[str], str]
    find: Callable[[str], str | None]
    timeout: float
    conclusive: bool
    run: int | None = None
    content: str | None = None


@dataclass(frozen=True)
class Ledger:
    database: Database

    def create(self, request: WriteRequest, insist: bool = False) -> IntentRow:
        """Create the thing, unless it has been. `insist` is a person's permission to send it again."""
        for _ in range(SENDS):
            intent, mine = self._claim(request)
            if mine:
                try:
                    with ledger_write():
                        receipt = request.send(intent.marker)
                    return self._settle(intent, receipt)
                except Failure:
                    self.release(intent)
                    raise
                except Exception as error:
                    with logs.about(run=request.run):
                        log.warning(
                            "No answer on %s (%s). Looking for it.", request.key, type(error).__name__
                        )
                    self._wait_from_now(intent)
            if self.look(intent, request.find, request.timeout):
                return intent
            if not (request.conclusive or (insist and not mine)):
                raise Unsure("The request got no answer, and I can't tell whether it took effect.")
            self.release(intent)
        raise Unavailable(f"{SENDS} requests got no answer, and none took effect.")

    def look(self, intent: IntentRow, find: Callable[[str], str | None], timeout: float) -> str | None:
        """Return an intent's receipt, searching for its marker if the outcome is unknown."""
        sure_at = intent.claimed_at + timeout
        too_early = time.time() < sure_at
        with ledger_write():  # A Write that finds its work half done finishes it.
            receipt = intent.receipt or find(intent.marker)
            if not receipt and too_early:
                time.sleep(max(0, sure_at - time.time()))
                receipt = find(intent.marker)
        if receipt and not intent.receipt:
            self._settle(intent, receipt)
        return receipt

    def update(self, intent: IntentRow, content: str, send: Callable[[], str]) -> None:
        """Bring what was created up to date. `send` returns its receipt, which may be a new one."""
        self.updated(intent, None)  # After a crash in between, neither revision may pass for what is there.
        with ledger_write():
            intent.receipt = send()
        self.updated(intent, content, intent.receipt)

    def updated(self, intent: IntentRow, content: str | None, receipt: str | None = None) -> None:
        """Record which content is outside. None means that this is unknown."""
        values = {"content": content} | ({"receipt": receipt} if receipt else {})
        with self.database.write() as session:
            session.execute(update(IntentRow).filter_by(key=intent.key).values(values))
        if content:
            log.info("Updated %s", intent.key, extra={"run": intent.run_id})

    def release(self, intent: IntentRow) -> None:
        """Forget an intent whose thing does not exist outside, so that the next attempt may create it."""
        with self.database.write() as session:
            mine = {"key": intent.key, "marker": intent.marker, "receipt": intent.receipt}
            session.execute(delete(IntentRow).filter_by(**mine))
        log.info(
            "No longer outside: %s" if intent.receipt else "Not sent: %s",
            intent.key,
            extra={"run": intent.run_id},
        )

    def _claim(self, request: WriteRequest) -> tuple[IntentRow, bool]:
        with self.database.write() as session:
            if earlier := session.get(IntentRow, request.key):
                return earlier, False
            intent = IntentRow(
                key=request.key,
                run_id=request.run,
                marker=f"{int(time.time())}-{uuid.uuid4().hex}",
                claimed_at=time.time(),
                receipt=None,
                content=request.content,
            )
            session.add(intent)
            return intent, True

    def _wait_from_now(self, intent: IntentRow) -> None:
        """Restart the wait for a lost request. It is stored, as a later attempt may have to search."""
        intent.claimed_at = time.time()
        mine = update(IntentRow).filter_by(key=intent.key, marker=intent.marker)
        with self.database.write() as session:
            session.execute(mine.values(claimed_at=intent.claimed_at))

    def _settle(self, intent: IntentRow, receipt: str) -> IntentRow:
        intent.receipt = receipt
        with self.database.write() as session:
            session.execute(update(IntentRow).filter_by(key=intent.key).values(receipt=receipt))
        log.info("Created %s", intent.key, extra={"run": intent.run_id})
        return intent
