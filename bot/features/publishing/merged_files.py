"""What a change to a record's file on the default branch does: makes a revision, a draft, or nothing."""

import logging
from dataclasses import dataclass

from pydantic import ValidationError
from sqlalchemy import select

from agents.code.documents import adr_number
from agents.interfaces.memory import IN_GIT
from agents.knowledge.page_reader import Page, Unreadable, checksum_of, fields_of
from agents.records import Mention, Record
from agents.text import clipped
from bot.engine.card_views import CardViews
from bot.engine.decide import set_off
from bot.engine.run import Run
from bot.features.publishing.file_states import Copy
from bot.store import records
from bot.store.links import was_approved
from bot.store.tables import PageRow, RecordRow, ReviewRow
from bot.text import printable

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Arrival:
    """A change to a record's file on the default branch."""

    name: str
    copy: Copy | None
    author: str | None = None
    """Only looked up for an edit."""


def take(run: Run, archive: str, arrival: Arrival) -> None:
    row, copy = run.session.get_one(PageRow, (archive, arrival.name)), arrival.copy
    row.blob, row.trouble = copy.blob if copy else None, None
    if copy is None:
        return
    if copy.path not in (row.path, row.sent_as):
        _renumber(run, row, adr_number(copy.path))
    row.path = row.sent_as = copy.path
    try:
        if copy.page is None:
            raise Unreadable(copy.trouble)
        if copy.awaits_taking_in(row) and row.name in run.records:
            _take_edit(run, row, copy, IN_GIT + clipped(printable(arrival.author or "someone"), 60))
    except Unreadable as cause:
        row.trouble = str(cause)
        log.warning("%s was not taken in, as %s.", row.name, cause, extra={"run": row.run_id})
    else:
        if row.stamp != copy.page.stamp and _is_outdated(run, copy.page):
            row.offered = None
        row.stamp, row.wording = copy.page.stamp, copy.page.wording


def _is_outdated(run: Run, page: Page) -> bool:
    """An earlier revision with no edit in it, as a revert leaves."""
    row = run.records.get(page.id)
    return bool(row and row.hash != page.revision and page.wording == page.checksum)


def _renumber(run: Run, row: PageRow, number: int | None) -> None:
    """People have renamed an ADR's file. A number that another of ours has reserved is still to be freed."""
    if row.number is None or number is None or row.name not in run.records:
        return
    if not run.session.scalar(select(PageRow).filter_by(archive=row.archive, number=number)):
        row.number = number
        records.place(run.session, row.name, f"ADR-{number:04}", None)


def _take_edit(run: Run, page_row: PageRow, copy: Copy, by: str) -> None:
    row, page = run.records[page_row.name], copy.page
    assert page
    record = run.read(row)
    if not (edited := _edited(record, page)):
        return
    began_as = copy.began_as(page_row)
    # Minutes are written without what was rejected, so their wording alone does not say which they were.
    current = began_as == checksum_of(fields_of(record)) or (began_as, row.hash) == (
        page.checksum,
        page.revision,
    )
    if not current and page.wording == page.checksum:
        return  # An edit that never became the record has been undone.
    if reason := _why_not(run, row, current):
        warning = (
            f"{copy.path} was edited in git, but {reason}. So the edit waits here, and has changed nothing."
        )
        mention = Mention(
            relation="revises", ref=run.saved(row).ref, text=record.card().text, held=run.row.held
        )
        draft = edited.model_copy(
            update={"key": None, "mentions": (mention,), "warnings": (*edited.warnings, warning)}
        )
        added = run.add(draft, RecordRow(leg_id=row.leg_id, state="checking", author=by, offline=False))
        run.relinked(added.name)
        run.log(by, "added", added.name)
        # The file no longer says what is on record, so that has to be offered again.
        page_row.offered = None
    else:
        before = row.body
        records.revise(run.session, row, edited, by)
        row.author, notes = by, list(CardViews(run).undecided(row).notes)
        run.notify("edited", row, by, before)
        run.log(by, "edited", f"{row.name} to {row.hash}")
        row.reviews.append(
            ReviewRow(hash=row.hash, shown=copy.blob, notes=notes, warnings=[], verdict="approved", by=by)
        )
        run.log(by, "approved", f"{row.name} at {row.hash}")
        set_off(run, row)


def _edited(record: Record, page: Page) -> Record | None:
    """None if the file says what the record does."""
    if page.kind is not type(record):
        raise Unreadable(f"its kind is {page.kind.kind}, and not {record.kind}")
    changes = page.changes(record)
    if empty := [name for name, value in changes.items() if value == ""]:
        raise Unreadable(f"its {empty[0]} is empty")
    try:
        return record.edited(changes) if changes else None
    except ValidationError as error:
        first = error.errors()[0]
        raise Unreadable(f"its {first['loc'][0]} is not valid ({first['msg']})") from None


def _why_not(run: Run, row: RecordRow, current: bool) -> str | None:
    """Why an edit can't simply be the record's next revision."""
    if not was_approved(row):
        return f"{row.name} has been withdrawn"
    if (successor := run.graph.successor(row.name)) != row.name:
        return f"{successor} has taken the place of {row.name}"
    if row.state != "approved":
        return f"a newer revision of {row.name} waits for approval"
    return None if current else f"{row.name} had been revised since that file was written"
