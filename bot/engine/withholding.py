"""Keeps the sentences that a policy withholds out of a record, with no new revision of it.

Cards and entries are read without them. An approval does not cover what was withheld from its approver.
"""

from bot.engine.run import Run
from bot.store import records
from bot.store.links import was_approved
from bot.store.tables import RecordRow


def update(run: Run) -> None:
    """Store what the run's policies withhold. A sentence that comes back unapproved opens its card again."""
    for policy in run.policies:
        for row, sentences in policy.withheld(run):
            if (withheld := sorted(set(sentences))) == row.withheld:
                continue
            unseen_before, row.withheld = _unseen(row), withheld
            if was_approved(row) and row.hash == row.reviews[-1].hash and _unseen(row) != unseen_before:
                run.require_approval(row, bool(_unseen(row)))


def erase(run: Run) -> list[str]:
    """Erase what is withheld of a forgotten run's approved records, and return the ids of those.

    What it rests on is about to be erased, after which nothing would keep it out.
    """
    update(run)
    rows = [row for row in run.records.values() if was_approved(row)]
    rows = [row for row in rows if row.withheld or row.reviews[-1].withheld]
    for row in rows:
        kind, review = type(run.read(row)), row.reviews[-1]
        for copy in records.copies(run.session, row):
            left = kind.model_validate(copy.body).withholding(row.withheld_from(review))
            copy.body = left.model_dump(mode="json")
        row.withheld, review.withheld = [], []
    return [row.name for row in rows]


def _unseen(row: RecordRow) -> set[str]:
    """Return the sentences that stand, but were withheld from the last person to decide."""
    return set(row.reviews[-1].withheld if row.reviews else ()).difference(row.withheld)
