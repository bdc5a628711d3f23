"""A record's status, priority, owner and date in SQL, so that a filter and what is shown can't differ."""

from collections.abc import Collection

from sqlalchemy import ColumnElement, String, and_, case, cast, exists, func, or_, select
from sqlalchemy.orm import aliased

from agents.interfaces.memory import REPLACING
from agents.interfaces.tracker import DROPPED
from agents.records.bug import Bug
from agents.records.minutes import Action, Question
from agents.records.pull_request import PullRequest
from agents.records.requirement import Priority, Requirement
from agents.records.ticket import Ticket
from bot.queries.activity import TICKET_DONE
from bot.queries.memory import IS_APPROVED
from bot.store.links import linked
from bot.store.runs import held_in
from bot.store.tables import LinkRow, PlaceRow, RecordRow, ReviewRow, RevisionRow, TeamPullRow

FILED = (Ticket.kind, Bug.kind, PullRequest.kind)
TO_SETTLE = (Action.kind, Question.kind)

# As expressions, so that SQLite chooses its index by the other conditions.
_kind, _state = RecordRow.kind.concat(""), RecordRow.state.concat("")
_other, _its_place = aliased(RecordRow), aliased(PlaceRow)


def _placed(*where: ColumnElement[bool]) -> ColumnElement[bool]:
    return exists().where(PlaceRow.name == RecordRow.name, *where).correlate(RecordRow)


_approvals = (ReviewRow.record_id == RecordRow.id, ReviewRow.verdict == "approved")
_WAS_ONCE_APPROVED = exists().where(*_approvals).correlate(RecordRow)
_APPROVED_HASH = (
    select(ReviewRow.hash).where(*_approvals).order_by(ReviewRow.id.desc()).limit(1).correlate(RecordRow)
).scalar_subquery()
_SHOWS_LATEST = (_state == "approved") | ~_WAS_ONCE_APPROVED


def _field(*path: str) -> ColumnElement[str]:
    """Return a field as an `Entry` has it: from the last revision to be approved, if there is one."""
    approved = select(RevisionRow.body[path].as_string()).correlate(RecordRow)
    approved = approved.where(RevisionRow.record_id == RecordRow.id, RevisionRow.hash == _APPROVED_HASH)
    return case((_SHOWS_LATEST, RecordRow.body[path].as_string()), else_=approved.limit(1).scalar_subquery())


owner, owners_name, due = _field("owner", "user"), _field("owner", "name"), _field("due")

_RANKED = (
    select(_other.body["level"].as_string())
    .where(_other.run_id == RecordRow.run_id, _other.kind.concat("") == Priority.kind)
    .where(_other.body["about", "id"].as_string() == RecordRow.name)
    .where(
        _other.body["about", "hash"].as_string()
        == case((_SHOWS_LATEST, RecordRow.checked_as), else_=_APPROVED_HASH)
    )
    .order_by(_other.id.desc())
    .limit(1)
    .correlate(RecordRow)
).scalar_subquery()
priority = case(
    (_kind == Requirement.kind, func.coalesce(_field("priority"), _RANKED)),
    (_kind.in_((Ticket.kind, Bug.kind)), _field("level")),
)


def has_priority(level: str) -> list[ColumnElement[bool]]:
    """Return the conditions for a priority. The first is cheap, and spares most records the second."""
    ranked = select(_other.body["about", "id"].as_string()).where(
        _other.kind == Priority.kind, _other.body["level"].as_string() == level
    )
    set_by_hand = RecordRow.body["priority"].as_string() == level
    may_have = or_(_kind != Requirement.kind, _state != "approved", RecordRow.name.in_(ranked), set_by_hand)
    return [may_have, priority == level]


_NOT_IN_DEFAULT_BRANCH = select(TeamPullRow.repo + "#" + cast(TeamPullRow.number, String)).where(
    TeamPullRow.ours,
    TeamPullRow.state == "merged",
    TeamPullRow.reverted | ~(TeamPullRow.into_default | TeamPullRow.hotfix),
)
_DROPPED = or_(
    *(PlaceRow.status.startswith(words) for words in DROPPED),
    (_kind == PullRequest.kind)
    & ((PlaceRow.status == "closed") | PlaceRow.lookup.in_(_NOT_IN_DEFAULT_BRANCH)),
)
_HAS_LATER_ROUND = _placed(
    _its_place.lookup == PlaceRow.lookup,
    _its_place.name == _other.name,
    _other.run_id == RecordRow.run_id,
    _other.id > RecordRow.id,
)
"""Each round of feedback leaves another record of the same pull request."""
_IS_FILED = _kind.in_(FILED) & _placed()

status = case(
    (_state == "given", "recorded"),
    (_state == "rejected", case((_WAS_ONCE_APPROVED, "withdrawn"), else_="rejected")),
    (linked(LinkRow.target, *REPLACING) | ((_kind == PullRequest.kind) & _HAS_LATER_ROUND), "superseded"),
    (linked(LinkRow.source, "repeats"), "repeat"),
    (linked(LinkRow.target, "closes") | (_kind.in_(TO_SETTLE) & TICKET_DONE), "done"),
    (
        _IS_FILED,
        case((_placed(_DROPPED), "dropped"), (_placed(PlaceRow.done.is_(True)), "done"), else_="open"),
    ),
    (IS_APPROVED, case((_kind.in_((*TO_SETTLE, *FILED)), "open"), else_="in force")),
    (RecordRow.weight == "key", "waiting"),
    (RecordRow.weighed_by.is_(None), "only said"),
    else_="skipped",
)
"""The `Status` of a record."""


def is_visible(own: Collection[str], readable: Collection[str]) -> ColumnElement[bool]:
    """Return the condition that a viewer may see a record. `entries` checks each one again as it is read."""
    any_approved = exists().where(_other.run_id == RecordRow.run_id, _other.state.concat("") == "approved")
    published = or_(IS_APPROVED, _placed(), (_state == "given") & any_approved)
    return and_(_state.not_in(("retired", "aside")), held_in(own) | (held_in(readable) & published))
