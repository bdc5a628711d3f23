"""Offers to bring a pushed branch up to date once its base has moved."""

from collections import defaultdict
from collections.abc import Callable

from sqlalchemy import select

from agents.code.diffs import Base
from agents.records.merge import BaseMoved
from agents.records.pull_request import PullRequest
from bot.engine.core import Engine
from bot.engine.results import retire
from bot.engine.run import DECIDED, UNFINISHED, Run
from bot.features.ship.runs import latest_sent
from bot.integrations.forge import HostedForge, Pull
from bot.integrations.git.repository import SandboxedRepository
from bot.queries.activity import recent
from bot.repeat import logging_failure
from bot.store import records
from bot.store.tables import PlaceRow, RecordRow, RunRow

REMEMBERED_COMPARISONS = 500

# By the commits compared, so that a poll starts git only when one of them has moved.
_compared: dict[tuple[Base, Base, str], BaseMoved | None] = {}


def refresh_offer(
    engine: Engine, run_id: int, record: PullRequest, forge: HostedForge, pull: Pull, channel: str
) -> None:
    """Bring the offer into line with an open pull request. One that has been given another base gets none."""
    base, moved = record.current_base, None
    if pull.into == base.branch:
        latest = Base(branch=base.branch, commit=forge.branch_head(base.branch))
        integrations = engine.integrations(channel)
        moved = _compare(lambda: integrations.repository(record.repository), record, latest, pull.head)
    _offer(engine, run_id, record, moved)


def poll_local_branches(engine: Engine) -> None:
    """Do the same for branches in local repositories, with one listing of each.

    Nothing ends such a run, so only those that pushed lately are followed, and a run is loaded only while its
    branch is behind.
    """
    pushed, offered = _local_pushes(engine)
    for (channel, name), branches in pushed.items():
        with logging_failure(f"the branches of {name}"):
            repository = engine.integrations(channel).repository(name)
            heads = repository.mirror.heads()
            tips = {**heads.branches, heads.default.branch: heads.default.commit}
            for run_id, record in branches.items():
                with logging_failure(f"the branch of run {run_id}"):
                    moved = _compare_local(repository, record, tips)
                    if moved or run_id in offered:
                        _offer(engine, run_id, record, moved)


def open_offer(run: Run) -> tuple[RecordRow, BaseMoved] | None:
    return next(((row, offer) for row, offer in _offers(run) if row.state == "open"), None)


def _local_pushes(engine: Engine) -> tuple[dict[tuple[str, str], dict[int, PullRequest]], set[int]]:
    """Return each run's last push, by channel and repository, and the runs that have an open offer."""
    pushed: dict[tuple[str, str], dict[int, PullRequest]] = defaultdict(dict)
    channel_of_run = select(RunRow.channel).where(RunRow.id == RecordRow.run_id, RunRow.state == "active")
    query = (
        select(channel_of_run.scalar_subquery(), RecordRow.run_id, RecordRow.body)
        .join(PlaceRow)
        # The concatenation keeps SQLite on the index of the places' times, which passes over old runs.
        .where(RecordRow.kind.concat("") == PullRequest.kind, recent(PlaceRow.moved_at))
        .where(PlaceRow.url.is_(None), channel_of_run.exists())
        .order_by(PlaceRow.moved_at)
    )
    with engine.database.read() as session:
        for channel, run_id, body in session.execute(query):
            record = PullRequest.model_validate(body)
            source = engine.settings.project(channel).repositories.get(record.repository)
            if source and not source.hosted_as:
                pushed[channel, record.repository][run_id] = record
        offers = select(RecordRow.run_id).filter_by(kind=BaseMoved.kind, state="open")
        return pushed, set(session.scalars(offers)) if pushed else set()


def _compare_local(
    repository: SandboxedRepository, record: PullRequest, tips: dict[str, str]
) -> BaseMoved | None:
    head, tip = tips.get(record.branch), tips.get(record.base.branch)
    if not (head and tip):
        return None
    return _compare(lambda: repository, record, Base(branch=record.base.branch, commit=tip), head)


def _compare(
    repository: Callable[[], SandboxedRepository], record: PullRequest, latest: Base, head: str
) -> BaseMoved | None:
    """Return what to offer for the branch at `head`, or None if either side has all of the other."""
    if latest == record.current_base:
        return None
    key = record.current_base, latest, head
    if key not in _compared:
        moved = repository().behind(record.current_base, latest, record.branch, head)
        if len(_compared) >= REMEMBERED_COMPARISONS:
            _compared.clear()
        _compared[key] = moved
    return _compared[key]


def _offer(engine: Engine, run_id: int, record: PullRequest, moved: BaseMoved | None) -> None:
    """Add, revise or remove the run's one open offer. The run is changed only if the offer has to be."""
    with engine.view(run_id) as run:
        row, shown = open_offer(run) or (None, None)
        if _wanted(run, record, moved, shown) == shown:
            return
    with engine.change(run_id) as run:
        row, shown = open_offer(run) or (None, None)
        wanted = _wanted(run, record, moved, shown)
        if row and wanted:
            records.revise(run.session, row, wanted, author=None)
            run.relinked(row.name)
        elif row:
            retire(run, [row])
        elif wanted:
            run.add_draft(wanted)


def _wanted(
    run: Run, record: PullRequest, moved: BaseMoved | None, shown: BaseMoved | None
) -> BaseMoved | None:
    """Return the offer that should be open. While the branch is being worked on, that is the one shown."""
    sent = latest_sent(run)
    if not sent or sent.hash != record.hash or any(step.state in UNFINISHED for step in run.steps()):
        return shown
    if not (moved and run.stands(about := run.saved(sent).ref)):
        return None
    offer = moved.model_copy(update={"built_on": (about,)})
    return offer if shown or not _already_answered(run, offer) else None


def _already_answered(run: Run, offer: BaseMoved) -> bool:
    """Return whether a person has decided on an offer since the last push. A first conflict is still news."""
    return any(
        row.state == "approved" or earlier.conflicts or not offer.conflicts
        for row, earlier in _offers(run)
        if row.state in DECIDED and earlier.built_on == offer.built_on
    )


def _offers(run: Run) -> list[tuple[RecordRow, BaseMoved]]:
    return [(row, record) for row in run.records.values() if isinstance(record := run.read(row), BaseMoved)]
