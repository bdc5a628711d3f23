"""Applies a change to a record's file on the default branch. It makes a revision, a draft, or nothing."""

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
from bot.engine.decide import start_approved_routes
from bot.engine.run import Run
from bot.features.publishing.file_states import FileVersion
from bot.store import records
from bot.store.links import was_approved
from bot.store.tables import PageRow, RecordRow, ReviewRow
from bot.text import printable

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class FileChange:
    """A change to a record's file on the default branch."""

    name: str
    version: FileVersion | None
    author: str | None = None
    """Who made the change. It is looked up only for an edit."""


def apply_change(run: Run, archive: str, change: FileChange) -> None:
    row, version = run.session.get_one(PageRow, (archive, change.name)), change.version
    row.blob, row.trouble = version.blob if version else None, None
    if version is None:
        return
    if version.path not in (row.path, row.sent_as):
        _renumber(run, row, adr_number(version.path))
    row.path = row.sent_as = version.path
    try:
        if version.page is None:
            raise Unreadable(version.trouble)
        if version.needs_import(row) and row.name in run.records:
            _import_edit(run, row, version, IN_GIT + clipped(printable(change.author or "someone"), 60))
    except Unreadable as cause:
        row.trouble = str(cause)
        log.warning("%s was not taken in, as %s.", row.name, cause, extra={"run": row.run_id})
    else:
        if row.stamp != version.page.stamp and _is_outdated(run, version.page):
            row.offered = None
        row.stamp, row.wording = version.page.stamp, version.page.wording


def _is_outdated(run: Run, page: Page) -> bool:
    """Return whether the file is an earlier revision with no edit in it, as a revert leaves."""
    row = run.records.get(page.id)
    return bool(row and row.hash != page.revision and page.wording == page.checksum)


def _renumber(run: Run, row: PageRow, number: int | None) -> None:
    """Give an ADR the number in its renamed file, unless another of ours still has that reserved."""
    if row.number is None or number is None or row.name not in run.records:
        return
    if not run.session.scalar(select(PageRow).filter_by(archive=row.archive, number=number)):
        row.number = number
        records.place(run.session, row.name, f"ADR-{number:04}", None)


def _import_edit(run: Run, page_row: PageRow, version: FileVersion, by: str) -> None:
    row, page = run.records[page_row.name], version.page
    assert page
    record = run.read(row)
    if not (edited := _edited(record, page)):
        return
    base_wording = version.base_wording(page_row)
    # Minutes are written without what is withheld, so their wording alone does not say which they were.
    current = base_wording == checksum_of(fields_of(record)) or (base_wording, row.hash) == (
        page.checksum,
        page.revision,
    )
    if not current and page.wording == page.checksum:
        return  # An edit that never became the record has been undone.
    if reason := _reason_to_hold(run, row, current):
        cause = f"{version.path} was edited in git, but {reason}."
        warning = f"{cause} So the edit waits here, and has changed nothing."
        mention = Mention(
            relation="revises", ref=run.saved(row).ref, text=record.card().text, held=run.row.held
        )
        draft = edited.model_copy(
            update={"key": None, "mentions": (mention,), "warnings": (*edited.warnings, warning)}
        )
        added = run.add_draft(draft, author=by, leg_id=row.leg_id)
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
        review = ReviewRow(hash=row.hash, shown=version.blob, notes=notes, warnings=[], withheld=[])
        review.verdict, review.by = "approved", by
        row.reviews.append(review)
        run.log(by, "approved", f"{row.name} at {row.hash}")
        start_approved_routes(run, row)


def _edited(record: Record, page: Page) -> Record | None:
    """Return the record with the file's edits, or None if there are none."""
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


def _reason_to_hold(run: Run, row: RecordRow, current: bool) -> str | None:
    """Return why an edit can't simply be the record's next revision, or None if it can."""
    if not was_approved(row):
        return f"{row.name} has been withdrawn"
    if (successor := run.graph.successor(row.name)) != row.name:
        return f"{successor} has taken the place of {row.name}"
    if row.state != "approved":
        return f"a newer revision of {row.name} waits for approval"
    return None if current else f"{row.name} had been revised since that file was written"
