"""Holds model calls to the budgets, and keeps their replies for reuse."""

import logging
import time
from abc import ABC, abstractmethod
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from sqlalchemy import exists, select, update
from sqlalchemy.exc import OperationalError
from sqlalchemy.orm import Session

from agents.base import Failure
from agents.model import Usage
from agents.records import short_hash
from bot.engine.core import Engine
from bot.store import disk
from bot.store.calls import midnight, settle_abandoned, spent
from bot.store.tables import AuditRow, CallRow, ReplyRow, RunRow, StepRow

log = logging.getLogger(__name__)

LONGEST_CALL = 1800
"""Seconds. A call that has not settled by then is taken to be abandoned."""


class OverBudget(Exception):
    """The run's budget is spent, and a person may grant it another."""


class Draining(Exception):
    """This worker is stopping, and might miss the reply. Not a Failure, which agents may catch."""


@dataclass(frozen=True)
class CallMeter(ABC):
    """Records what calls cost."""

    engine: Engine

    @property
    @abstractmethod
    def agent(self) -> str:
        """Whom the monitor counts them for."""

    def note(self, reservation: int, usage: Usage) -> None:
        # A database that takes no writes is no reason to drop a reply that is being paid for.
        with suppress(OperationalError), self.engine.database.write() as session:
            session.execute(update(CallRow).filter_by(id=reservation).values(usd_so_far=usage.usd))

    def settle(self, reservation: int, usage: Usage) -> None:
        read = usage.input_tokens + usage.cache_read_tokens + usage.cache_write_tokens
        cost = {"usd": usage.usd, "input_tokens": read, "output_tokens": usage.output_tokens}
        settled = update(CallRow).filter_by(id=reservation).values(settled=True, **cost)

        def write() -> str:
            with self.engine.database.write() as session:
                return session.execute(settled.returning(CallRow.model)).scalar_one()

        model = disk.until_stored(write, self.engine.closing)
        log.debug("Called %s, for $%.4f", model, usage.usd)
        self.engine.monitor.call_ended(self.agent, model, usage.usd, usage)

    def require_left_today(self, session: Session, usd: float) -> None:
        limit = self.engine.settings.config.budgets.day_usd
        if spent(session, CallRow.at >= midnight(), CallRow.settled.is_(True)) + usd > limit:
            raise Failure(
                f"The next call could cost ${usd:.2f}, more than is left of today's ${limit:.2f}. "
                "Retry after midnight UTC, or raise budgets.day_usd."
            )


@dataclass(frozen=True)
class StepMeter(CallMeter):
    """The budget and the saved replies of one step's model calls."""

    step: StepRow
    channel: str

    @property
    def agent(self) -> str:
        return self.step.agent or ""

    def recall(self, key: str) -> str | None:
        query = select(ReplyRow).filter_by(request=self._in_project(key)).order_by(ReplyRow.id.desc())
        if self.step.afresh:
            # Only this very attempt's, from before a crash.
            query = query.filter_by(step_id=self.step.id)
        with self.engine.database.read() as session:
            reply = session.scalar(query.limit(1))
        if reply and reply.run_id != self.step.run_id:
            self.remember(key, reply.body)
        return reply.body if reply else None

    def remember(self, key: str, reply: str) -> None:
        disk.until_stored(partial(self._store_reply, key, reply), self.engine.closing)

    def _store_reply(self, key: str, reply: str) -> None:
        step = self.step
        with self.engine.database.write() as session:
            # Its own meeting, or one that it has read, may have been forgotten while the call was out.
            forgot = exists().where(AuditRow.action == "forgot", AuditRow.at >= step.started_at)
            if not session.scalar(select(forgot)):
                request = self._in_project(key)
                session.add(ReplyRow(run_id=step.run_id, step_id=step.id, request=request, body=reply))

    def reserve(self, model: str, usd: float) -> int:
        while True:
            if self.engine.draining.is_set():
                raise Draining
            with self.engine.database.write() as session:
                if session.get_one(StepRow, self.step.id).state != "running":
                    raise Failure("It was stopped.")
                if self._fits(session, usd):
                    call = CallRow(run_id=self.step.run_id, step_id=self.step.id, model=model, usd=usd)
                    session.add(call)
                    session.flush()
                    return call.id
            time.sleep(0.25)

    def _fits(self, session: Session, usd: float) -> bool:
        """Return whether the call fits the budgets now, or raise if it never will.

        False means that only calls in flight are in the way, and most of what they reserved will come back.
        """
        budgets = self.engine.settings.config.budgets
        run = session.get_one(RunRow, self.step.run_id)
        in_run, today = CallRow.run_id == run.id, CallRow.at >= midnight()
        run_limit = run.budget_from + budgets.run_usd
        cost = f"The next call could cost ${usd:.2f}"
        if usd > budgets.run_usd:
            raise Failure(f"{cost}, more than a run's ${budgets.run_usd:.2f}. Raise budgets.run_usd.")
        if spent(session, in_run) + usd <= run_limit and spent(session, today) + usd <= budgets.day_usd:
            return True
        over = exists().where(StepRow.id == CallRow.step_id, StepRow.state != "running")
        settle_abandoned(session, in_run | today, over | (CallRow.at < time.time() - LONGEST_CALL))
        self.require_left_today(session, usd)
        if spent(session, in_run, CallRow.settled.is_(True)) + usd > run_limit:
            raise OverBudget(f"{cost}, more than is left of this run's ${budgets.run_usd:.2f}.")
        return False

    def _in_project(self, key: str) -> str:
        projects = self.engine.settings.config.projects
        project = next((name for name in projects if self.channel in projects[name].channels), None)
        return short_hash([project, None if project else self.channel, key])
