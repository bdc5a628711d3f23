"""Pending edits: a new revision of an approved record waits for approval, and can be dropped without harm."""

from bot.engine.run import UNDECIDED, Run
from bot.store import links, records
from bot.store.links import was_approved
from bot.store.tables import RecordRow


def is_open_again(run: Run, row: RecordRow) -> bool:
    """Return whether the record has been approved, and its card waits for another approval."""
    if row.state not in UNDECIDED or not was_approved(row):
        return False
    # Code rewrites a standing record in place, and a branch's records are made again, never restored.
    return not (run.options.one_leg_at_a_time or run.read(row).auto_updated or run.read(row).on_reject)


def is_pending(run: Run, row: RecordRow) -> bool:
    """Return whether its card shows an edit, a moved date or a redraft that can be dropped."""
    if not (is_open_again(run, row) and all(one.may_revert(run, row) for one in run.policies_for(row))):
        return False
    if row.hash == row.reviews[-1].hash:
        # Unless it was edited back, it is open because of something that happened to another record.
        return not run.graph.replacement(row.name)
    return records.revision(run.session, row, row.reviews[-1].hash) is not None


def drop(run: Run, row: RecordRow) -> None:
    """Go back to the approved revision. All that was built on it stands again, as its links never changed."""
    records.back_to_approved(run.session, row)
    links.index(run.session, row, run.read(row), again=True)
    run.relinked(row.name)


def was_dropped(run: Run, row: RecordRow) -> bool:
    """Return whether the record's latest revision is one that was dropped."""
    return row.state == "approved" and records.latest_hash(run.session, row) != row.hash
