"""Plans a stale task again, from the record that has taken the place of its source."""

from agents.records.requirement import Requirement
from agents.records.task import Task
from bot.engine.core import Engine
from bot.engine.ledger import has_arrived
from bot.engine.run import Refused, Run
from bot.engine.walk import pull
from bot.features.ship.tasks import ASKER, task_from
from bot.store import privacy, records


def replan_from(run: Run) -> str | None:
    """The record that now stands where a stale task's source stood, once it is ready to be built on."""
    source = run.graph.stale(run.subject)
    row = source and run.graph.row(run.graph.successor(source.id))
    if (
        not row
        or privacy.is_hidden(run.session, row, run.row.channel)
        or run.row.state != "active"
        or run.ended
    ):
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
    fresh = task_from(engine, channel, f"{before.repository} {source}")
    comments = (*fresh.comments, *(one for one in before.comments if one.startswith(ASKER)))
    # Its branch may already hold words from a meeting.
    kept = {"branch": before.branch, "from_meetings": True, "comments": comments}
    with engine.change(run_id) as run:
        if run.stale(run.subject) and run.row.state == "active":
            records.revise(run.session, run.subject, fresh.model_copy(update=kept), by)
            pull(run, run.first_leg.trigger, run.subject)
            run.log(by, "replanned", f"{run.subject.name} from {source}")
