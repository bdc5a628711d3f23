"""Keeps the one open Fix these card of a pushed branch, with what its forge and its thread have said."""

from collections.abc import Mapping

from sqlalchemy import select

from agents.records.pull_request import PullRequest
from agents.records.task import Feedback
from agents.text.credentials import masked
from bot.engine.core import Engine
from bot.engine.run import UNDECIDED, UNFINISHED, Run
from bot.engine.walk import WRITE, leg_of, upcoming
from bot.features.ship.runs import latest_sent, waiting_pull
from bot.store import records
from bot.store.tables import RecordRow, SteerRow

MAX_POINTS = 12


def takes_replies(run: Run) -> bool:
    """Return whether a reply in the run's thread is feedback. One that a step waits for is its answer."""
    return _is_written(run) and not any(step.state == "asking" for step in run.steps())


def _is_written(run: Run) -> bool:
    """Return whether the branch is pushed or waits to be, so that no agent is left to steer."""
    return bool(latest_sent(run) or waiting_pull(run))


def add_reply(engine: Engine, run_id: int, origin: str, by: str, point: str) -> str | None:
    """Keep a reply, once for each `origin`. Return the id of its card, or None if that has to wait."""
    with engine.change(run_id) as run:
        if _is_written(run) and origin not in _replies(run):
            run.session.add(SteerRow(run_id=run_id, origin=origin, by=by, text=masked(point), for_card=True))
            run.session.flush()
            run.log(by, "commented", run.subject.name)
            offer(run)
        return next((row.name for row, card in _cards(run) if origin in card.seen), None)


def shown(run: Run) -> set[str]:
    """Return the ids of the points that have had a card, but for one that went stale undecided."""
    usable = (card for row, card in _cards(run) if row.state != "open" or not run.stale(row))
    return {point for card in usable for point in card.seen}


def offer(run: Run, remarks: Mapping[str, str] | None = None) -> None:
    """Add the forge's remarks, by id, and the thread's replies to the open card, or make it.

    With two cards, their fixes would race for the branch. What has no room waits until this one is decided.
    """
    if not (sent := latest_sent(run)) or not (said := {**_replies(run), **(remarks or {})}):
        return
    earlier = shown(run)
    new = {point: masked(text) for point, text in said.items() if point not in earlier}
    if not (new and (address := _address_if_settled(run, sent))):
        return
    row, card = next(((row, card) for row, card in _cards(run) if row.state in UNDECIDED), (None, None))
    points = dict(zip(card.seen, card.points, strict=True)) if row and card and not run.stale(row) else {}
    seen, texts = zip(*list((points | new).items())[:MAX_POINTS], strict=True)
    feedback = Feedback(url=address, points=texts, seen=seen, built_on=(run.saved(sent).ref,))
    if not row:
        run.add_draft(feedback)
    elif feedback != card:
        records.revise(run.session, row, feedback, author=None)
        run.relinked(row.name)


def _address_if_settled(run: Run, sent: RecordRow) -> str | None:
    """Return where the branch was pushed, unless more work on it is under way or waits for a person.

    This may be asked between one step's end and the next one's start, so it also looks at what is to come.
    """
    pulls = [row for row in run.records.values() if row.kind == PullRequest.kind]
    later = [row for row in pulls if row.id > sent.id and row.state not in ("rejected", "retired")]
    if (
        run.row.state != "active"
        or later
        or not run.stands(run.saved(sent).ref)
        or any(step.state in UNFINISHED for step in run.steps())
        or any(upcoming(run, leg) for leg in run.legs.values())
        or any(row.kind != Feedback.kind for row in run.waits_at)
    ):
        return None
    pushes = run.steps(leg_of(run, WRITE, sent))
    return next((step.says for step in pushes if step.state == "done"), None)


def _replies(run: Run) -> dict[str, str]:
    query = select(SteerRow.origin, SteerRow.text).filter_by(run_id=run.row.id, for_card=True)
    return dict(run.session.execute(query.order_by(SteerRow.id)).all())


def _cards(run: Run) -> list[tuple[RecordRow, Feedback]]:
    return [(row, record) for row in run.records.values() if isinstance(record := run.read(row), Feedback)]
