"""Follows the pull requests that `/ship` has opened: people's comments on them, and their merge or close."""

from sqlalchemy import exists, select

from agents.records.pull_request import PullRequest
from agents.records.task import Ending
from bot.engine.core import Engine
from bot.engine.results import retire
from bot.engine.run import BUSY
from bot.engine.walk import WRITE
from bot.features.ship import feedback, updates
from bot.features.ship.runs import open_pull
from bot.repeat import logging_failure
from bot.store.tables import LegRow, RecordRow, RunRow


def poll_shipped(engine: Engine) -> None:
    for run_id in _runs_with_open_pulls(engine):
        with logging_failure(f"the pull request of run {run_id}"):
            check_pull_request(engine, run_id)


def _runs_with_open_pulls(engine: Engine) -> list[int]:
    """Return the runs for which `open_pull` may find one.

    A run that pushed a local branch, or sent nothing, never ends, so each poll would otherwise load it.
    """
    projects = engine.settings.config.projects.values()
    hosted = [
        name for project in projects for name, source in project.repositories.items() if source.hosted_as
    ]
    if not hosted:
        return []
    query = select(RecordRow.run_id).where(
        RecordRow.kind == PullRequest.kind,
        RecordRow.run_id.not_in(select(RecordRow.run_id).filter_by(kind=Ending.kind)),
        RecordRow.body["repository"].as_string().in_(hosted),
        exists().where(LegRow.subject == RecordRow.name, LegRow.trigger == WRITE),
        exists().where(RunRow.id == RecordRow.run_id, RunRow.state != "forgotten"),
    )
    with engine.database.read() as session:
        return sorted(set(session.scalars(query)))


def check_pull_request(engine: Engine, run_id: int) -> None:
    """End the run if its pull request is merged or closed, and otherwise offer what it needs as cards."""
    with engine.view(run_id) as run:
        if not (row := open_pull(run)):
            return
        record, channel = PullRequest.model_validate(row.body), run.row.channel
        idle = run.row.state == "active" and not any(step.state in BUSY for step in run.steps())
        shown = feedback.shown(run)
    forge = engine.integrations(channel).hosted_forge(record.repository)
    if not (forge and (pull := forge.find_pull(record.branch))):
        return
    if pull.state != "open":
        _end(engine, run_id, Ending(merged=pull.state == "merged", url=pull.url))
    elif idle:
        if new := {one.id: one.text for one in forge.remarks(pull) if one.id not in shown}:
            with engine.change(run_id) as run:
                feedback.offer(run, new)
        updates.refresh_offer(engine, run_id, record, forge, pull, channel)


def _end(engine: Engine, run_id: int, ending: Ending) -> None:
    with engine.change(run_id) as run:
        if not (pull := open_pull(run)):
            return
        for leg in run.legs.values():
            leg.finished = True  # So that the checklist promises nothing more.
        status = "merged" if ending.merged else "closed"
        if place := run.places.get(pull.name):
            place.status, place.done = status, ending.merged
        if offer := updates.open_offer(run):
            retire(run, [offer[0]])
        run.close(ending, "The pull request is no longer open.")
        run.log("github", status, run.subject.name)
