"""The work of a step: an agent's, or a write outside. It is prepared in a transaction, and done after it."""

from collections.abc import Callable, Sequence
from functools import partial

from agents.base import Checker, Failure, NeedsModel, NothingToDo
from agents.interfaces.memory import Provenance
from agents.records import Ask, Note, Record, Ref, Saved
from bot.engine import privacy
from bot.engine.card_views import checks
from bot.engine.checkpoint import StepCheckpoint
from bot.engine.context import StepContext
from bot.engine.core import Engine
from bot.engine.ledger import Ledger, WriteRequest
from bot.engine.results import Outcome, save_early
from bot.engine.run import UNDECIDED, Run
from bot.integrations.errors import Gone
from bot.routing import AnyAgent
from bot.store.tables import IntentRow, RecordRow, StepRow

Job = Callable[[], Outcome]


class Superseded(Failure):
    """What was to be written no longer stands. If it comes to stand again, so does its write."""


def agent_job(engine: Engine, run: Run, step: StepRow, agent: AnyAgent) -> Job:
    """Prepare the job that runs a step's agent."""
    leg = run.legs[step.leg_id]
    subject = run.saved(run.records[leg.subject])
    checker = isinstance(agent, Checker) and not isinstance(subject.record, agent.also_reads)
    given = _to_check(run, step, agent) if checker else subject.record
    if checker and not given:
        return partial(Outcome, "done")
    if not agent.takes(given, run.project.has):
        return partial(Outcome, "idle")
    context, rests_on = StepContext(engine, run, step, agent), _rests_on(run, step, subject)
    offline = agent.tier is not None and engine.claude is None

    def work() -> Sequence[Record] | Ask:
        if not (offline or agent.facts_first):
            return agent.run(given, context)
        facts = agent.run_offline(given, context)
        if offline or isinstance(facts, Ask):
            return facts
        with engine.change(step.run_id) as now:
            save_early(now, step, Outcome("running", None, tuple(facts), subject.ref, rests_on=rests_on))
        return agent.complete(facts, context)

    def job() -> Outcome:
        try:
            result = work()
        except NeedsModel as refusal:
            optional = agent.optional or run.options.model_optional
            return Outcome("skipped" if checker else "declined" if optional else "failed", str(refusal))
        except NothingToDo as why:
            return Outcome("idle", str(why) or None)
        if isinstance(result, Ask):
            return Outcome("asking", result.question)
        if undeclared := [record for record in result if not isinstance(record, agent.produces)]:
            raise TypeError(f"{agent.name} does not declare that it produces {type(undeclared[0]).__name__}")
        made = Provenance(agent.name, context.prompt_hash, context.model, offline)
        return Outcome("done", None, tuple(result), subject.ref, made, rests_on)

    return job


def _to_check(run: Run, step: StepRow, checker: AnyAgent) -> list[Saved[Record]]:
    """Return the undecided drafts that the checker is to read."""
    return [
        Saved(Ref(id=row.name, hash=row.checked_as), run.read(row))
        for row in run.records.values()
        if row.leg_id == step.leg_id and row.state in UNDECIDED and checks(checker, run.read(row))
        if not run.read(row).set_aside or run.touched_by_person(row)
    ]


def _rests_on(run: Run, step: StepRow, subject: Saved[Record]) -> tuple[Ref, ...]:
    """Return the revisions that the step's results are built on."""
    sources = subject.record.built_on if step.leg_id == run.first_leg.id else (subject.ref,)
    foundations = [run.saved(row).ref for row in run.before(step) if run.read(row).on_reject == "stop"]
    # Each rests on the one before it, so the last is enough.
    return (*sources, *foundations[-1:])


def _as_approved(run: Run, row: RecordRow) -> Saved[Record]:
    """Return the record with what its approver was shown in its notes."""
    saved, shown = run.saved(row), row.reviews[-1].notes if row.reviews else ()
    record = saved.record
    for note in (run.read(one) for one in run.records.values() if one.id in shown):
        assert isinstance(note, Note)
        record = note.applied_to(record)
    return Saved(saved.ref, record)


def write_job(engine: Engine, run: Run, step: StepRow) -> Job:
    """Prepare the job that creates or updates a record outside, through the ledger."""
    written = _as_approved(run, run.records[run.legs[step.leg_id].subject])
    if type(written.record) not in run.routing.writes:
        return partial(Outcome, "idle")
    write, ledger = run.routing.writes[type(written.record)], Ledger(engine.database)
    integrations = engine.integrations(run.row.channel, StepCheckpoint(engine, step).alive)
    key = IntentRow.of(written.ref.id)

    def require_shared(channels: Sequence[str]) -> None:
        for channel in channels:
            privacy.require_shared(engine, channel, afresh=True)

    def confirm() -> None:
        """Check that the write is still wanted and allowed, as the ledger may have waited since it began."""
        with engine.view(step.run_id) as now:
            wanted = now.attempts[step.id].state == "running" and now.source_is_current(now.legs[step.leg_id])
            if not (wanted and now.stands(written.ref)):
                raise Superseded(f"{written.ref.id} was withdrawn or revised first.")
            channels = privacy.channels_quoted(now, written.record)
        require_shared(channels)

    def send(marker: str) -> str:
        confirm()
        return write.apply(integrations, written.record, marker)

    def find(marker: str) -> str | None:
        if written.record.auto_updated:
            confirm()  # It is looked for by writing it again.
        return write.find(integrations, written.record, marker)

    def create() -> Outcome:
        request = WriteRequest(
            key, send, find, write.timeout, write.conclusive, step.run_id, written.ref.hash
        )
        return update(ledger.create(request, insist=step.afresh and step.starts == 1), confirm)

    def update(intent: IntentRow, check: Callable[[], None]) -> Outcome:
        if intent.receipt and intent.content != written.ref.hash:
            check()
            send_update = partial(write.update, integrations, written.record, intent.receipt)
            try:
                ledger.update(intent, written.ref.hash, send_update)
            except Gone:
                ledger.release(intent)
                return create()
        return Outcome("done", intent.receipt)

    if (earlier := run.session.get(IntentRow, key)) and earlier.receipt:
        # Nothing is waited for before an update, so the run as it has just been read will do.
        return partial(update, earlier, partial(require_shared, privacy.channels_quoted(run, written.record)))
    return create
