"""Who is who: the names in a meeting, and which Slack user each is known to mean."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass

from agents.records import Person
from agents.records.minutes import Action
from bot.engine.assignment import identify
from bot.engine.run import Run
from bot.features.meetings.recaps import meeting_of
from bot.service import Permission, Service
from bot.store import names
from bot.store.tables import RunRow


@dataclass(frozen=True)
class Speaker:
    """Someone who spoke, or who was named as an action's owner."""

    name: str
    actions: int
    user: str | None
    """If it is not settled, whom the name was said to mean in another meeting."""
    settled: bool
    """Whether they are known to be that user, or with no user, not to be in Slack."""


def owners(run: Run) -> list[Speaker]:
    """Return the owners of the meeting's actions, in the order of their first."""
    actions = (run.read(row) for row in run.records.values() if row.state in ("checking", "open", "approved"))
    people = [action.owner for action in actions if isinstance(action, Action) and action.owner]
    counts = Counter(person.name for person in people)
    unmatched = {person.name for person in people if not person.user}
    answers = names.recall(run.session, run.row, unmatched)
    found = {}
    for name, user in ((person.name, person.user) for person in people):
        if name in unmatched:
            user = answers[name].user if name in answers else None
        found[name] = Speaker(
            name, counts[name], user, name not in unmatched or (name in answers and not user)
        )
    return list(found.values())


def everyone(run: Run) -> list[Speaker]:
    """Return the owners, and then the other speakers."""
    first = owners(run)
    owning = {owner.name.casefold() for owner in first}
    others = [name for name in meeting_of(run).speakers if name.casefold() not in owning]
    users = {name: answer.user for name, answer in names.recall(run.session, run.row, others).items()}
    return [*first, *(Speaker(name, 0, users.get(name), name in users) for name in others)]


def confirm(service: Service, meeting: RunRow, people: Collection[Person]) -> None:
    """Say whom these names mean. A person with no user is not in Slack."""
    service.require(Permission.APPROVE, meeting.channel)
    if people:
        with service.engine.change(meeting.id) as run:
            identify(run, people, service.user)
