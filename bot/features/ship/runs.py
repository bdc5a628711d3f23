"""Starts a task's run once, and plans it again when its source has changed."""

from sqlalchemy import select, update

from agents.records import short_hash
from agents.records.pull_request import PullRequest
from agents.records.requirement import Requirement
from agents.records.task import Task
from bot import sandbox
from bot.engine import control, privacy
from bot.engine.core import Engine
from bot.engine.ledger import has_arrived
from bot.engine.run import Refused, Run
from bot.engine.walk import WRITE, start_route
from bot.features.ship.tasks import ASKER, task_from
from bot.routing import AnyAgent
from bot.service import SHIP_NEEDS_KEY
from bot.store import records
from bot.store.privacy import is_hidden
from bot.store.tables import RecordRow, RunRow


def require_model_and_sandbox(engine: Engine) -> None:
    if engine.claude is None:
        raise Refused(SHIP_NEEDS_KEY)
    sandbox.self_test(engine.settings.config.sandbox, engine.settings.home)


def ship(engine: Engine, row: RunRow, task: Task, only: AnyAgent | None = None) -> RunRow:
    """Start the task in this row, unless it is already under way, and return the run that has it."""
    what = task.thread or task.source or " ".join(task.description.casefold().split())
    row.content = None if only else short_hash([task.repository, what, *filter(None, [task.base])])
    ours = RunRow.channel.in_(privacy.open_to(engine, row.channel))
    while True:
        with engine.database.read() as session:
            if row.origin and (again := session.scalar(select(RunRow).filter_by(origin=row.origin))):
                return again
            earlier = session.scalar(select(RunRow.id).where(ours, RunRow.content == (row.content or "")))
        if earlier:
            with engine.view(earlier) as run:
                if run.row.state == "active" and (run.unfinished or open_pull(run)):
                    return run.row
            with engine.database.write() as session:
                session.execute(update(RunRow).filter_by(id=earlier).values(content=None))
        # This fails only if someone else has asked for it at the same moment.
        if control.start_once(engine, row, task, only=only):
            return row


def latest_sent(run: Run) -> RecordRow | None:
    """Return the latest pull request that was sent, to a forge or as a local branch, until the run ends."""
    sent = [run.records.get(leg.subject) for leg in run.legs.values() if leg.trigger == WRITE]
    pulls = [row for row in sent if row and row.kind == PullRequest.kind]
    return pulls[-1] if pulls and not run.ended and run.row.state != "forgotten" else None


def waiting_pull(run: Run) -> RecordRow | None:
    """Return the pull request that waits for approval before it is pushed."""
    return next((gate for gate in run.waits_at if gate.kind == PullRequest.kind), None)


def open_pull(run: Run) -> RecordRow | None:
    """Return the latest pull request that was sent to GitHub, until it is merged or closed."""
    row = latest_sent(run)
    source = row and run.project.repositories.get(row.body["repository"])
    return row if source and source.hosted_as else None


def replan_from(run: Run) -> str | None:
    """Return the record that has replaced a stale task's source, once it is ready to be built on."""
    source = run.graph.stale(run.subject)
    row = source and run.graph.row(run.graph.successor(source.id))
    if not row or is_hidden(run.session, row, run.row.channel) or run.row.state != "active" or run.ended:
        return None
    now = run.saved(row)
    # A ticket is read from its tracker.
    readable = has_arrived(run.session, now.ref) or isinstance(now.record, Requirement)
    return row.name if readable and run.stands(now.ref) else None


def replan(engine: Engine, run_id: int, by: str) -> None:
    """Read the task again from its source. Its plan is then drafted anew, and waits at its gate."""
    with engine.view(run_id) as run:
        before, source, channel = run.read(run.subject), replan_from(run), run.row.channel
    if not (source and isinstance(before, Task)):
        raise Refused("There is nothing newer to plan from.")
    fresh = task_from(engine, channel, f"{before.repository} {source}", before.base)
    comments = (*fresh.comments, *(text for text in before.comments if text.startswith(ASKER)))
    # Its branch may already hold words from a meeting.
    kept = {"branch": before.branch, "from_meetings": True, "comments": comments}
    with engine.change(run_id) as run:
        if run.stale(run.subject) and run.row.state == "active":
            records.revise(run.session, run.subject, fresh.model_copy(update=kept), by)
            start_route(run, run.first_leg.trigger, run.subject)
            run.log(by, "replanned", f"{run.subject.name} from {source}")
