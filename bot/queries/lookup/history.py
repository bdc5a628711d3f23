"""What has happened to one record: its revisions, and people's decisions on it."""

import datetime as dt

from sqlalchemy import select

from agents.interfaces.lookup_results import Event
from agents.records import Person
from agents.reports.work import AnyEntry
from bot.queries.lookup.project_view import ProjectView
from bot.store.tables import RecordRow, ReviewRow, RevisionRow

EVENTS = 40
"""The most that are given, which are the latest."""


def history(view: ProjectView, entry: AnyEntry) -> tuple[Event, ...]:
    """Return the events, oldest first. Drafts and reasons stay in their channel."""
    its = RecordRow.name == entry.id
    with view.engine.database.read() as session:
        withheld = session.scalar(select(RecordRow.withheld).where(its)) or []
        reviews = session.scalars(select(ReviewRow).join(RecordRow).where(its).order_by(ReviewRow.id)).all()
        revisions = session.scalars(
            select(RevisionRow).join(RecordRow).where(its).order_by(RevisionRow.id)
        ).all()

    def event(at: float, what: str, by: str | None, words: str = "") -> Event:
        who = Person(name=view.memory.name_of(by), user=by) if by else None
        return Event(at=dt.datetime.fromtimestamp(at, dt.UTC), what=what, by=who, words=words)

    def words_of(revision: RevisionRow) -> str:
        card = type(entry.record).model_validate(revision.body).withholding(withheld).card()
        facts = (f"{name}: {one.name if isinstance(one, Person) else one}" for name, one in card.facts)
        return " · ".join((card.text, *card.labels, *facts))

    if not view.memory.is_own(entry.origin):
        return tuple(event(one.at, one.verdict, one.by) for one in reviews if one.verdict == "approved")[
            -EVENTS:
        ]
    events = [
        *(
            event(one.at, "edited" if n else "drafted", one.author, words_of(one))
            for n, one in enumerate(revisions)
        ),
        *(event(one.at, one.verdict, one.by, one.reason or "") for one in reviews),
    ]
    return tuple(sorted(events, key=lambda one: one.at))[-EVENTS:]
