"""Finds whom a name means, among the people and the owners of actions that a viewer can see."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import ColumnElement, select

from agents.interfaces.memory import named_outside_slack
from agents.records import Person
from agents.records.minutes import Action
from agents.text.terms import folded
from agents.tools import Misuse
from bot.queries.lookup import columns
from bot.queries.lookup.project_view import ProjectView
from bot.store.tables import RecordRow, RunRow

ME = ("me", "mine")
_USER = re.compile(r"<@(\w+)(?:\|[^>]*)?>|@?([UW](?=[A-Z]*\d)[A-Z\d]{2,})")


@dataclass(frozen=True)
class Owner:
    person: Person
    spoken: tuple[str, ...] = ()
    """The fitting names on actions that have no Slack user."""

    @property
    def owns(self) -> ColumnElement[bool]:
        by_name = columns.owner.is_(None) & columns.owners_name.in_(self.spoken)
        if not self.person.user:
            return by_name
        return (
            (columns.owner == self.person.user) | by_name
            if self.spoken
            else columns.owner == self.person.user
        )


def owner_named(views: Sequence[ProjectView], name: str, me: Person) -> Owner:
    """Return the one person whose name has all of these words. Raise Misuse if it fits several."""
    if name.strip().casefold() in ME:
        require_known(me)
        return Owner(me)
    known, spoken = _people(views)
    if given := _USER.fullmatch(name.strip()):
        user = given[1] or given[2]
        return Owner(Person(name=known[user][0] if user in known else user, user=user))
    wanted = _words(name)
    fitting = sorted((one for one in spoken if wanted and wanted <= _words(one)), key=len, reverse=True)
    found = [
        Person(name=names[0], user=user)
        for user, names in known.items()
        if wanted and any(wanted <= _words(one) for one in names)
    ]
    for one in fitting:
        # "Sam" is taken for the only Sam there is, but "Sam Ortiz" is not Sam Lee.
        names = (full for person in found for full in known.get(person.user or "", [person.name]))
        if not any(_words(one) <= _words(full) for full in names):
            found.append(Person(name=one))
    if len(found) > 1:
        listed = sorted(f"{one.name} ({one.user})" if one.user else one.name for one in found)
        raise Misuse(f"“{name}” fits {len(found)} people: {', '.join(listed)}. Say which.")
    return Owner(found[0] if found else Person(name=name.strip()), tuple(fitting))


def require_known(viewer: Person) -> None:
    """Raise Misuse for whoever has the data folder. They are nobody in Slack, so "none" would be untrue."""
    if named_outside_slack(viewer.user or ""):
        raise Misuse("I can't tell who you are from here. List the actions by their owner's name.")


def _people(views: Sequence[ProjectView]) -> tuple[dict[str, list[str]], set[str]]:
    """Return the names of each Slack user, and the owners' names that have no user."""
    known: defaultdict[str, list[str]] = defaultdict(list)
    spoken = set()
    for view in views:
        for channel in view.own:
            for user, names in view.engine.frontend.people_in(channel).items():
                known[user] += names
        actions = RecordRow.kind == Action.kind, columns.is_visible(view.own, view.readable)
        with view.engine.database.read() as session:
            owners = session.execute(
                select(columns.owner, columns.owners_name)
                .select_from(RecordRow)
                .join(RunRow)
                .where(*actions)
                .distinct()
            ).all()
        for user, name in owners:
            if user:
                known[user].append(name)
            elif name:
                spoken.add(name)
    return {user: names for user, names in known.items() if names}, spoken


def _words(name: str) -> set[str]:
    return set(re.findall(r"\w+", folded(name)))
