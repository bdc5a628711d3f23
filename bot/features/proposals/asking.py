"""Works out which record, person, day and channel someone means, among those that they may see."""

import datetime as dt
from dataclasses import dataclass
from typing import Any

from sqlalchemy import select

from agents.interfaces.proposals import AddRequest, EditRequest
from agents.records import Person, Record, Ref
from agents.records.inquiry import Inquiry
from agents.records.meeting import Meeting
from agents.records.proposal import Target
from agents.records.ticket import Ticket
from agents.text.deadline_form import Deadline
from agents.text.deadlines import deadline
from bot.engine import privacy
from bot.engine.card_views import CardView, CardViews
from bot.engine.editable import require_plausible
from bot.engine.run import Refused, Run
from bot.service import Permission, Service
from bot.store.links import BUILT_ON, was_approved
from bot.store.tables import RecordRow, RunRow


@dataclass(frozen=True)
class Found:
    """A record that is still current. Of another channel's, only the approved record itself may be shown."""

    target: Target
    view: CardView
    closed: bool
    forgotten: bool
    filed_as: str | None
    ticket: str | None
    """The id of the ticket that has been drafted for it."""

    @property
    def id(self) -> str:
        return self.target.id

    @property
    def record(self) -> Record:
        return self.view.record

    @property
    def approved(self) -> bool:
        return self.view.row.state == "approved"


@dataclass(frozen=True)
class Asking:
    """One request. Each method raises Refused if the words fit nothing or several things."""

    service: Service
    inquiry: Inquiry
    run: RunRow

    @property
    def today(self) -> dt.date:
        return self.inquiry.today or self.run.held

    @property
    def messages(self) -> list[str]:
        """What the person has written in this conversation, latest first."""
        earlier = (
            select(RecordRow).where(RecordRow.name.in_(self.inquiry.follows)).order_by(RecordRow.id.desc())
        )
        with self.service.engine.database.read() as session:
            rows = session.scalars(earlier).unique()
            asked = [Inquiry.model_validate(row.body) for row in rows if row.kind == Inquiry.kind]
        return [one.question for one in (self.inquiry, *asked) if one.by == self.inquiry.by]

    def find(self, id: str) -> Found:
        if not self.is_known(id):
            raise _absent(id)
        row, home = self._row(id)
        if row.state in ("given", "aside", "retired"):
            raise Refused(f"{row.name} is not a card that can be changed.")
        if row.state != "approved" and not self._may(Permission.VIEW, home.channel):
            raise Refused(f"{row.name} has an edit that waits for approval, so ask in its own channel.")
        if row.state in ("rejected", "checking"):
            raise Refused(
                f"{row.name} is {'rejected' if row.state == 'rejected' else 'still being checked'}."
            )
        url = self.service.engine.frontend.link_to(home)
        with self.service.engine.view(home.id) as run:
            if (now := run.records.get(row.name)) is None or (now.hash, now.state) != (row.hash, row.state):
                raise Refused(f"{row.name} has just changed. Look at it again.")
            return _found(run, now, url)

    def is_known(self, id: str) -> bool:
        """Return whether the word is the id of a record that the person may see here."""
        try:
            row, home = self._row(id)
        except Refused:
            return False
        return self._may(Permission.READ if was_approved(row) else Permission.VIEW, home.channel)

    def meeting(self, id: str) -> tuple[Target, RunRow]:
        """Return a meeting whose words the person may read here."""
        row, home = self._row(id)
        if not self._may(Permission.VIEW, home.channel) or home.state == "forgotten":
            raise _absent(id)
        if not issubclass(self.service.engine.routing.kinds.get(row.kind, Record), Meeting):
            raise Refused(f"{row.name} is not a meeting.")
        ref, url = Ref(id=row.name, hash=row.hash), self.service.engine.frontend.link_to(home)
        return Target(ref=ref, shown="", run=home.id, channel=home.channel, url=url), home

    def require_shared(self, found: Found, with_: Found) -> None:
        """Refuse unless a record, once approved, may be shown in the channel of another."""
        if found.target.channel not in privacy.readable_in(self.service.engine, with_.target.channel):
            raise Refused(f"{found.id} is not shared with the channel of {with_.id}.")

    def assignment(self, wanted: AddRequest | EditRequest) -> dict[str, Any]:
        """Return an action's owner and date, as far as either was given."""
        owner = {"owner": self._owner(wanted.owner)} if wanted.owner else {}
        return owner | ({"due": self._day(wanted.due, wanted.due_form)} if wanted.due else {})

    def channel(self, named: str = "", implied: str | None = None) -> tuple[str, str]:
        """Return the channel in which to start something, and the words for it on a card."""
        if own := self.service.viewer.channel:
            return own, "this channel"
        visible = self.service.visibility
        names = self.service.channel_names(visible.joined)
        if named:
            fitting = [one for one, name in names.items() if name == named.strip().lstrip("#").lower()]
        else:
            fitting = [implied] if implied and implied in names else list(visible.approves_in or names)
        if len(fitting) != 1 or fitting[0] not in names:
            choices = ", ".join(sorted(f"#{name}" for name in names.values())) or "none that I am in"
            raise Refused(f"Ask which channel that is for. Theirs are: {choices}.")
        return fitting[0], f"#{names[fitting[0]]}"

    def _owner(self, name: str) -> Person | None:
        return None if name.casefold() == "nobody" else self.service.lookup.person(name)

    def _day(self, words: str, form: Deadline | None) -> dt.date | None:
        if words.casefold() == "none":
            return None
        if not (day := deadline(words, self.today, form)):
            raise Refused(f"I can't tell which day “{words}” is, or it has passed. Ask for a date.")
        require_plausible(day)
        return day

    def _row(self, id: str) -> tuple[RecordRow, RunRow]:
        query = select(RecordRow, RunRow).join(RunRow).where(RecordRow.name == id.strip().upper())
        with self.service.engine.database.read() as session:
            if not (found := session.execute(query).unique().first()):
                raise _absent(id)
            return found[0], found[1]

    def _may(self, permission: Permission, channel: str) -> bool:
        try:
            self.service.require(permission, channel)
        except Refused:
            return False
        return True


def is_closed(run: Run, name: str) -> bool:
    return any(one.live and (one.relation, one.target) == ("closes", name) for one in run.graph.links(name))


def _absent(id: str) -> Refused:
    return Refused(f"There is no record of “{id}” here.")


def _found(run: Run, row: RecordRow, url: str | None) -> Found:
    if run.graph.replacement(row.name) or run.stale(row):
        raise Refused(f"{row.name} is no longer current: it, or what it was built on, has been replaced.")
    view, links = CardViews(run).of(row), [one for one in run.graph.links(row.name) if one.target == row.name]
    built = (run.records.get(one.source) for one in links if one.relation == BUILT_ON)
    tickets = [
        one for one in built if one and one.kind == Ticket.kind and one.state not in ("aside", "retired")
    ]
    ref = Ref(id=row.name, hash=row.hash)
    return Found(
        Target(ref=ref, shown=view.shown, run=run.row.id, channel=run.row.channel, url=url),
        view,
        closed=is_closed(run, row.name),
        forgotten=run.row.state == "forgotten",
        filed_as=place.key if (place := run.places.get(row.name)) else None,
        ticket=max(tickets, key=lambda one: one.id).name if tickets else None,
    )
