"""A task's run from outside: starting it once, and bringing back what becomes of its pull request."""

from sqlalchemy import select, update

from agents.records import short_hash
from agents.records.pull_request import PullRequest
from agents.records.task import Ending, Feedback, Task
from agents.text.credentials import masked
from bot import sandbox
from bot.engine import control, privacy
from bot.engine.core import Engine
from bot.engine.routing import AnyAgent
from bot.engine.run import BUSY, UNFINISHED, Refused, Run
from bot.engine.walk import WRITE
from bot.integrations.forge import Remark
from bot.service import SHIP_NEEDS_KEY
from bot.store import records
from bot.store.tables import RecordRow, RunRow

MOST_POINTS = 12


def require_key(engine: Engine) -> None:
    if engine.claude is None:
        raise Refused(SHIP_NEEDS_KEY)


def require_means(engine: Engine) -> None:
    require_key(engine)
    sandbox.self_test(engine.settings.config.sandbox, engine.settings.home)


def ship(engine: Engine, row: RunRow, task: Task, only: AnyAgent | None = None) -> RunRow:
    """Starts the task in this row, unless it is already under way. Gives the run that has it."""
    what = task.source or " ".join(task.description.casefold().split())
    row.content = None if only else short_hash([task.repository, what])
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
        # If not, someone else asked for it at the same moment.
        if control.start_once(engine, row, task, only=only):
            return row


def open_pull(run: Run) -> RecordRow | None:
    """The latest pull request that was sent to GitHub, until it is merged or closed."""
    sent = [run.records.get(leg.subject) for leg in run.legs.values() if leg.trigger == WRITE]
    pulls = [row for row in sent if row and row.kind == PullRequest.kind]
    source = run.project.repositories.get(pulls[-1].body["repository"]) if pulls else None
    return (
        pulls[-1] if source and source.hosted_as and not run.ended and run.row.state != "forgotten" else None
    )


def look_in(engine: Engine, run_id: int) -> None:
    """Ask GitHub about a run's pull request."""
    with engine.view(run_id) as run:
        if not (row := open_pull(run)):
            return
        record, channel = PullRequest.model_validate(row.body), run.row.channel
        quiet = run.row.state == "active" and not any(step.state in BUSY for step in run.steps())
        heard = _heard(run)
    forge = engine.integrations(channel).hosted_forge(record.repository)
    if not (forge and (pull := forge.find_pull(record.branch))):
        return
    if pull.state != "open":
        _end(engine, run_id, Ending(merged=pull.state == "merged", url=pull.url))
    elif quiet and (new := [remark for remark in forge.remarks(pull) if remark.id not in heard]):
        _offer(engine, run_id, pull.url, new)


def _feedback(run: Run) -> list[tuple[RecordRow, Feedback]]:
    return [(row, record) for row in run.records.values() if isinstance(record := run.read(row), Feedback)]


def _heard(run: Run) -> set[str]:
    """A card that went stale undecided can't be acted on, so its points are brought again."""
    usable = (feedback for row, feedback in _feedback(run) if row.state != "open" or not run.stale(row))
    return {remark for feedback in usable for remark in feedback.seen}


def _offer(engine: Engine, run_id: int, url: str, remarks: list[Remark]) -> None:
    """One card at a time, which grows until it is decided, so that two fixes never race for the branch."""
    with engine.change(run_id) as run:
        pull, at_work = open_pull(run), any(step.state in UNFINISHED for step in run.steps())
        if at_work or any(row.kind != Feedback.kind for row in run.waits_at):
            return
        if not (pull and run.stands(about := run.saved(pull).ref)):
            return
        row, card = next(((r, f) for r, f in _feedback(run) if r.state == "open"), (None, None))
        points = dict(zip(card.seen, card.points, strict=True)) if row and card and not run.stale(row) else {}
        heard = _heard(run)
        points |= {remark.id: masked(remark.text) for remark in remarks if remark.id not in heard}
        seen = tuple(points)[:MOST_POINTS]
        feedback = Feedback(url=url, points=tuple(points[one] for one in seen), seen=seen, built_on=(about,))
        if row:
            records.revise(run.session, row, feedback, author=None)
        elif seen:
            run.add_draft(feedback)


def _end(engine: Engine, run_id: int, ending: Ending) -> None:
    with engine.change(run_id) as run:
        if not (pull := open_pull(run)):
            return
        for leg in run.legs.values():
            leg.finished = True  # So that the checklist promises nothing more.
        if place := run.places.get(pull.name):
            place.status, place.done = "merged" if ending.merged else "closed", ending.merged
        run.close(ending, "The pull request is no longer open.")
        run.log("github", "merged" if ending.merged else "closed", run.subject.name)
