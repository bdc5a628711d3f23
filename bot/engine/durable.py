"""The queue of steps, on DBOS. A workflow is one try of one step, and never waits for a person.

Results are kept in our tables under the step's name, so DBOS never replays an outdated route.
"""

import logging
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from typing import get_args

from dbos import DBOS, DBOSClient, DBOSPortableJSONSerializer, EnqueueOptions, WorkflowStatus
from dbos import error as dbos_errors
from sqlalchemy import select
from sqlalchemy.orm import Session

from bot.engine import waiting
from bot.engine.advance import advance
from bot.engine.core import Engine
from bot.engine.run import options_of
from bot.routing import QueueName
from bot.store.coordinator import SILENCE, Coordinator
from bot.store.tables import StepRow

log = logging.getLogger(__name__)

# DBOS strands the workflows of any other version. The workflow's body never changes, so neither does this.
VERSION = "1"
LONG_SLOTS = 8
QUESTION_SLOTS = 16
FREED = 0.05
STALLED = 120
"""Seconds for which queued steps may lie beside free slots before that counts as a fault."""
ENDED = ["SUCCESS", "ERROR", "CANCELLED", "MAX_RECOVERY_ATTEMPTS_EXCEEDED"]


class DurableQueue:
    def __init__(self, url: str, coordinator: Coordinator) -> None:
        self._url, self._coordinator = url, coordinator
        self._client = DBOSClient(system_database_url=url, serializer=DBOSPortableJSONSerializer(), lazy=True)
        self._at_work: set[str] = set()
        """The workflows that this worker is running."""
        self._suspects: set[str] = set()
        self._untaken_since: float | None = None

    def trouble(self) -> str | None:
        """Return a message if this worker has stopped taking steps from the queue."""
        since = self._untaken_since
        return (
            "Steps are queued, and none is started." if since and time.monotonic() - since > STALLED else None
        )

    def put(self, session: Session, step: StepRow, queue: QueueName) -> None:
        options = EnqueueOptions(
            workflow_name="advance",
            queue_name=queue,
            workflow_id=_workflow_id(step),
            app_version=VERSION,
        )
        self._client.enqueue_in_transaction(session, options, step.id)

    def wake(self, queue: QueueName) -> None:
        self._coordinator.publish(queue)

    @contextmanager
    def running(self, engine: Engine, patience: int = 5) -> Iterator[None]:
        """Work through the queue, starting with whatever the last process left unfinished."""
        DBOS(
            config={
                "name": "countersign",
                "system_database_url": self._url,
                "application_version": VERSION,
                "serializer": DBOSPortableJSONSerializer(),
                "executor_id": self._coordinator.me,
                "sys_db_pool_size": 6,
                "sys_db_idle_transaction_timeout_sec": SILENCE,
                "log_level": "WARNING",
            }
        )

        queues = {
            "steps": engine.settings.config.slots,
            "long steps": LONG_SLOTS,
            "questions": QUESTION_SLOTS,
        }

        # DBOS lets only a step enqueue other workflows.
        @DBOS.step(name="advance_step")
        def step(step_id: int) -> None:
            advance(engine, step_id)

        @DBOS.workflow(name="advance")
        def workflow(step_id: int) -> None:
            if (me := DBOS.workflow_id or "") in self._at_work:
                return
            self._at_work.add(me)
            self._untaken_since = None
            try:
                step(step_id)
            finally:
                # DBOS frees the slot just after this returns, and would leave it empty until its next poll.
                for queue, slots in queues.items():
                    if len(self._at_work) > slots // 2:
                        threading.Timer(FREED, self._coordinator.notify_locally, [queue, ""]).start()
                self._at_work.discard(me)

        try:
            with self._coordinator.holding("launch"):
                DBOS.launch()
                for queue, slots in queues.items():
                    DBOS.register_queue(queue, worker_concurrency=slots)
            for queue in queues:
                self._coordinator.subscribe(queue, partial(_poll_now, queue))
            yield
        finally:
            DBOS.destroy(destroy_registry=True, workflow_completion_timeout_sec=patience)
            self._client.destroy()

    def sweep(self, engine: Engine) -> None:
        """Take over from dead workers, drop ended workflows, and queue each unfinished step that is due."""
        with self._coordinator.trying("sweep") as mine:
            if mine:
                self._sweep(engine)

    def _sweep(self, engine: Engine) -> None:
        workflows = DBOS.list_workflows(load_input=False, load_output=False)
        owners = {one.executor_id for one in workflows if one.status == "PENDING" and one.executor_id}
        if dead := [worker for worker in owners if not self._coordinator.is_alive(worker)]:
            log.warning("Taking over the steps of %s", ", ".join(dead))
            DBOS.recover_workflows(dead)
            for queue in get_args(QueueName):
                self.wake(queue)
        untaken = not self._at_work and any(one.status == "ENQUEUED" for one in workflows)
        self._untaken_since = (self._untaken_since or time.monotonic()) if untaken else None
        if ended := [*(one.workflow_id for one in workflows if one.status in ENDED), *self._lost(workflows)]:
            DBOS.delete_workflows(ended)
        going = {workflow.workflow_id for workflow in workflows}.difference(ended)
        with engine.database.read() as session:
            busy = session.scalars(select(StepRow).where(waiting.is_due())).all()
        for step in busy:
            if _workflow_id(step) not in going:
                with engine.database.write() as session:
                    queue = options_of(session, engine.routing, step.run_id).queue
                    self.put(session, step, queue)
                self.wake(queue)

    def _lost(self, workflows: Sequence[WorkflowStatus]) -> set[str]:
        """Return this worker's workflows that no thread has been running at two sweeps in a row.

        DBOS leaves one pending until the next start if it can't record its end, as on a full disk.
        """
        ours = {
            w.workflow_id for w in workflows if (w.status, w.executor_id) == ("PENDING", self._coordinator.me)
        }
        idle = ours - self._at_work.copy()
        lost, self._suspects = idle & self._suspects, idle - self._suspects
        return lost


def _workflow_id(step: StepRow) -> str:
    """DBOS runs an id once, so a step that another has unblocked gets a new one."""
    return f"step-{step.id}" + (f" after {step.blocked_by}" if step.blocked_by else "")


def _poll_now(queue: str, _: str) -> None:
    with suppress(dbos_errors.DBOSException):  # This worker is stopping.
        DBOS.wake_queue(queue)
