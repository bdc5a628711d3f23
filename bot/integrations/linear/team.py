"""Looks up a Linear team's people, labels and statuses. A ticket holds their names, and Linear wants ids."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from agents.base import Failure
from agents.records import Choice, Option
from agents.records.ticket_fields import (
    ASSIGNEE,
    ASSIGNEE_FIELD,
    DUE,
    PARENT,
    PRIORITY,
    Form,
    labels_field,
    parent_field,
)
from bot.integrations.errors import repeatable
from bot.integrations.http import Json
from bot.integrations.linear import queries
from bot.integrations.linear.api import LinearApi
from bot.integrations.tracker import home_of

PRIORITIES = {"1": "Urgent", "2": "High", "3": "Medium", "4": "Low"}


def form(team: str) -> Form:
    """Return a team's one form. Linear has no types of issue, and requires nothing of a new one."""
    priorities = tuple(Option(id=id, name=name) for id, name in PRIORITIES.items())
    return Form(
        fields=(
            Choice(id=PRIORITY, label="Priority", options=priorities),
            ASSIGNEE_FIELD,
            Choice(id=DUE, label="Due date", holds="date"),
            parent_field(rf"{team}-[0-9]+", f"{team}-12"),
            labels_field(),
        )
    )


@dataclass(frozen=True)
class Team:
    api: LinearApi
    key: str

    def read(self, query: str, purpose: str, **variables: object) -> Json:
        """Send a query that asks for the team. One that can't be seen must not pass for one that is empty."""
        reply = self.api.read(query, purpose, verbatim=False, team=self.key, **variables)
        if not (teams := reply["teams"]["nodes"]):
            raise Failure(
                f"Linear shows no team {self.key}. Check the key in countersign.toml. If the team is "
                "private, add the account of LINEAR_API_KEY to it."
            )
        return reply | {"team": teams[0]}

    def details(self) -> Json:
        return dict(self.read(queries.TEAM, f"show team {self.key}")["team"])

    def holds(self, issue: Json) -> bool:
        """Return whether an issue is still the team's. Linear also answers for a moved or deleted one."""
        return not issue["trashed"] and home_of(issue["identifier"]) == self.key

    def users(self, name: str) -> list[Json]:
        """Return the active users who have this as their username, full name or email address."""
        return list(self.api.read(queries.USERS, "list its people", name=name)["users"]["nodes"])

    def input(self, values: Mapping[str, str | None]) -> Json:
        """Return what sets these fields of an issue. None clears one."""
        sent: Json = {}
        if PRIORITY in values:
            sent["priority"] = int(values[PRIORITY] or 0)
        if DUE in values:
            sent["dueDate"] = values[DUE]
        if ASSIGNEE in values:
            sent["assigneeId"] = (name := values[ASSIGNEE]) and self._user_id(name)
        if PARENT in values:
            sent["parentId"] = (key := values[PARENT]) and self._parent_id(key)
        return sent

    def label_ids(self, names: Sequence[str], if_present: Sequence[str] = ()) -> list[str]:
        """Return the ids of these labels. Any of `names` that the team and the workspace lack is added."""
        if not (names or if_present):
            return []
        wanted = [
            {"or": [{"name": {"eqIgnoreCase": name}} for name in (*names, *if_present)]},
            {"or": [{"team": {"key": {"eq": self.key}}}, {"team": {"null": True}}]},
            {"isGroup": {"eq": False}},
        ]
        found = self.api.read(queries.LABELS, f"list the labels of {self.key}", filter={"and": wanted})
        ids = {label["name"].lower(): label["id"] for label in found["issueLabels"]["nodes"]}
        for name in names:
            if name.lower() not in ids:
                ids[name.lower()] = self._add_label(name)
        return list(ids.values())

    def state_id(self, name: str) -> str:
        states = self.details()["states"]["nodes"]
        if named := [one for one in states if one["name"].casefold() == name.strip().casefold()]:
            return str(named[0]["id"])
        raise Failure(
            f'{self.key} has no status "{name}". Set linear_status in countersign.toml to one of: '
            f"{', '.join(one['name'] for one in states)}."
        )

    def _add_label(self, name: str) -> str:
        label = {"name": name, "teamId": self.details()["id"]}
        with repeatable():  # The next attempt finds it by its name.
            return str(
                self.api.write(queries.CREATE_LABEL, f"add the label {name}", input=label)["issueLabel"]["id"]
            )

    def _parent_id(self, key: str) -> str:
        if not ((issue := self.api.look_up(queries.ISSUE, key, key)) and self.holds(issue)):
            raise Failure(f"{self.key} has no issue {key}. Use Edit to choose another parent.")
        return str(issue["id"])

    def _user_id(self, name: str) -> str:
        users = self.users(name)
        users = [one for one in users if one["displayName"].lower() == name.lower()] or users
        if len(users) != 1:
            raise Failure(
                f"Linear has {'several people' if users else 'nobody'} called {name}. "
                "Use Edit to choose the assignee."
            )
        return str(users[0]["id"])
