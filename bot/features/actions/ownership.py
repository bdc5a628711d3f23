"""Whose a run's actions are, and what their owners have said of them."""

from sqlalchemy import select

from agents.records import short_hash
from agents.records.minutes import Action
from bot.engine.run import Run
from bot.store.tables import RecordRow, Response, ResponseRow


def actions_of(run: Run) -> list[RecordRow]:
    """Return the run's actions whose cards have opened, the key ones first."""
    rows = (row for row in run.records.values() if row.kind == Action.kind and row.place)
    shown = (row for row in rows if row.state not in ("aside", "retired"))
    return sorted(shown, key=lambda row: (row.weight != "key", row.place))


def action_in(run: Run, row: RecordRow) -> Action:
    action = run.read(row)
    assert isinstance(action, Action)
    return action


def owner_of(run: Run, row: RecordRow) -> str | None:
    owner = action_in(run, row).owner
    return owner.user if owner else None


def record(run: Run, row: RecordRow, response: Response, by: str) -> None:
    latest = ResponseRow(action=row.name, user=by, response=response, terms=_terms(run, row))
    _responses(run)[row.name] = run.session.merge(latest)
    run.log(by, response, f"{row.name} at {row.hash}")


def who_has(run: Run, row: RecordRow, response: Response) -> str | None:
    """Return who gave this response, unless the statement, the owner or the date has changed since."""
    last = _responses(run).get(row.name)
    return last.user if last and (last.response, last.terms) == (response, _terms(run, row)) else None


def _responses(run: Run) -> dict[str, ResponseRow]:
    """Return the run's responses by action. They are read once in a transaction, as every card asks."""
    known: dict[int, dict[str, ResponseRow]] = run.session.info.setdefault(ResponseRow, {})
    if run.row.id not in known:
        rows = run.session.scalars(select(ResponseRow).join(RecordRow).filter_by(run_id=run.row.id))
        known[run.row.id] = {one.action: one for one in rows}
    return known[run.row.id]


def _terms(run: Run, row: RecordRow) -> str:
    action = action_in(run, row)
    return short_hash([action.text, owner_of(run, row), str(action.due)])
