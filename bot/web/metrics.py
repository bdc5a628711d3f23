"""Figures for Prometheus. Counters are this worker's own; gauges are read from the database at each scrape.

No label holds a channel, a person or anything that was said.
"""

import logging
import time
from collections.abc import Iterable, Iterator, Mapping

from prometheus_client import CollectorRegistry, Counter, Histogram, ProcessCollector, disable_created_metrics
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from sqlalchemy import func, select
from sqlalchemy.exc import SQLAlchemyError

from agents.model import Usage
from bot.engine.core import Monitor
from bot.engine.run import UNFINISHED, WORKING
from bot.engine.walk import WRITE
from bot.store.coordinator import Coordinator
from bot.store.database import Database
from bot.store.tables import InboxRow, IntentRow, RecordRow, ReviewRow, RunRow, StepRow

log = logging.getLogger(__name__)

SECONDS = (0.1, 0.5, 2, 5, 15, 30, 60, 120, 300, 900, 1800)
IN_FLIGHT = 60
"""Seconds after which a write with no receipt is no longer just waiting for its answer."""
VERDICTS = ("approved", "rejected", "reopened")


class Metrics(Monitor):
    def __init__(
        self,
        database: Database,
        coordinator: Coordinator,
        agents: Iterable[str],
        rate_limits: Mapping[str, int],
    ) -> None:
        self._database, self._coordinator, self._rate_limits = database, coordinator, rate_limits
        disable_created_metrics()  # type: ignore[no-untyped-call]
        self.registry = CollectorRegistry()
        self._steps = self._counter("steps", "Steps that ended here.", "agent", "outcome")
        self._calls = self._counter("model_calls", "Requests to a model.", "agent", "model", "outcome")
        self._tokens = self._counter("model_tokens", "Tokens billed.", "agent", "model", "kind")
        self._dollars = self._counter("model_dollars", "Spend, as the budgets count it.", "agent", "model")
        self._seconds = Histogram(
            "countersign_step_seconds", "A step's time.", ["agent"], registry=self.registry, buckets=SECONDS
        )
        # Prometheus sees no increase in a series that begins at 1.
        for agent in (*agents, WRITE):
            self._steps.labels(agent, "failed")
        ProcessCollector(registry=self.registry)
        self.registry.register(self)

    def step_ended(self, agent: str, outcome: str, seconds: float) -> None:
        self._steps.labels(agent, outcome).inc()
        self._seconds.labels(agent).observe(seconds)

    def call_ended(self, agent: str, model: str, usd: float, usage: Usage) -> None:
        outcome = "answered" if usage.whole else "lost" if usage.usd else "refused"
        self._calls.labels(agent, model, outcome).inc()
        self._dollars.labels(agent, model).inc(usd)
        for kind in ("input", "output", "cache_read", "cache_write"):
            self._tokens.labels(agent, model, kind).inc(getattr(usage, f"{kind}_tokens"))

    def collect(self) -> Iterator[Metric]:
        limits = CounterMetricFamily("countersign_slack_rate_limits", "Slack's 429s.", labels=["method"])
        for method, count in dict(self._rate_limits).items():
            limits.add_metric([method], count)
        yield limits
        yield _gauge("workers", "Workers on this database.", self._coordinator.size)
        try:
            stored = list(self._stored())
        except SQLAlchemyError as error:
            log.warning("Could not read the database for a scrape: %s", error)
            stored = []
        yield _gauge("database_up", "Whether this scrape could read the database.", bool(stored))
        yield from stored

    def _stored(self) -> Iterator[Metric]:
        now, count, since, due = time.time(), func.count(), RecordRow.waits_since, InboxRow.due
        with self._database.read() as session:
            gates, oldest = session.execute(select(count, func.min(since)).where(since > 0)).one()
            events = session.scalars(select(count).where(due > 0)).one()
            undrawn = session.scalars(select(count).select_from(RunRow).filter_by(undrawn=True)).one()
            unsure = IntentRow.receipt.is_(None) & (IntentRow.claimed_at < now - IN_FLIGHT)
            writes = session.scalars(select(count).where(unsure)).one()
            by_state = select(StepRow.state, count).where(StepRow.state.in_(UNFINISHED))
            steps = dict(session.execute(by_state.group_by(StepRow.state)).all())
            waits = StepRow.state.in_(WORKING) & StepRow.waiting_since.is_not(None)
            waiting = session.scalars(select(count).where(waits)).one()
            by_verdict = select(*(count.filter(ReviewRow.verdict == verdict) for verdict in VERDICTS))
            reviews = dict(zip(VERDICTS, session.execute(by_verdict).one(), strict=True))
        yield _gauge("open_gates", "Cards that wait for a person.", gates)
        yield _gauge("oldest_gate_seconds", "How long the oldest has waited.", now - (oldest or now))
        yield _gauge("inbox_events", "Events that are stored and not yet dealt with.", events)
        yield _gauge("undrawn_runs", "Runs whose messages in Slack are behind.", undrawn)
        yield _gauge("unsure_writes", "Outside writes that have had no answer for a minute.", writes)
        yield _gauge("waiting_steps", "Steps that wait for a failing service.", waiting)
        states = dict.fromkeys(UNFINISHED, 0) | {str(state): n for state, n in steps.items()}
        yield _gauges("unfinished_steps", "The queue, and the steps that have stopped.", "state", states)
        yield _gauges("reviews", "People's decisions on record.", "verdict", reviews)

    def _counter(self, name: str, meaning: str, *labels: str) -> Counter:
        return Counter(f"countersign_{name}", meaning, labels, registry=self.registry)


def _gauge(name: str, meaning: str, value: float) -> Metric:
    return GaugeMetricFamily(f"countersign_{name}", meaning, value)


def _gauges(name: str, meaning: str, label: str, values: Mapping[str, int]) -> Metric:
    family = GaugeMetricFamily(f"countersign_{name}", meaning, labels=[label])
    for key, value in values.items():
        family.add_metric([key], value)
    return family
