"""Turns a ticket's fields, which hold names that people know, into the ids that Linear wants."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from agents.base import Failure
from agents.records import Choice, Option
from agents.records.ticket_fields import ASSIGNEE, DUE, PRIORITY, Form
from bot.integrations.errors import repeatable
from bot.integrations.http import Json
from bot.integrations.linear import queries
from bot.integrations.linear.api import LinearApi

PRIORITIES = {"1": "Urgent", "2": "High", "3": "Medium", "4": "Low"}


def form() -> Form:
    """Return the one form. Linear has no types of issue, and requires nothing of a new one."""
    priorities = tuple(Option(id=id, name=name) for id, name in PRIORITIES.items())
    return Form(
        fields=(
            Choice(id=PRIORITY, label="Priority", options=priorities),
            Choice(id=ASSIGNEE, label="Assignee", holds="user"),
            Choice(id=DUE, label="Due date", holds="date"),
        )
    )


@dataclass(frozen=True)
class Fields:
    api: LinearApi
    team: str

    def input(self, values: Mapping[str, str | None]) -> Json:
        """Return what sets these fields. None clears one."""
        sent: Json = {}
        if PRIORITY in values:
            sent["priority"] = int(values[PRIORITY] or 0)
        if DUE in values:
            sent["dueDate"] = values[DUE]
        if ASSIGNEE in values:
            sent["assigneeId"] = (name := values[ASSIGNEE]) and self._user_id(name)
        return sent

    def users(self, name: str) -> list[Json]:
        """Return the active users who have this as their username, full name or email address."""
        return list(self.api.read(queries.USERS, "list its people", name=name)["users"]["nodes"])

    def label_ids(self, names: Sequence[str]) -> dict[str, str]:
        """Return the ids of those labels that the team or the workspace has, by their names in lower case."""
        if not names:
            return {}
        wanted = [
            {"or": [{"name": {"eqIgnoreCase": name}} for name in names]},
            {"or": [{"team": {"key": {"eq": self.team}}}, {"team": {"null": True}}]},
            {"isGroup": {"eq": False}},
        ]
        found = self.api.read(queries.LABELS, f"list the labels of {self.team}", filter={"and": wanted})
        return {label["name"].lower(): label["id"] for label in found["issueLabels"]["nodes"]}

    def made_labels(self, names: Sequence[str], team_id: str) -> list[str]:
        """Return the ids of these labels, adding to the team any that it lacks."""
        ids = self.label_ids(names)
        for name in names:
            if name.lower() not in ids:
                with repeatable():  # The next attempt finds it by its name.
                    label = {"name": name, "teamId": team_id}
                    made = self.api.write(queries.CREATE_LABEL, f"add the label {name}", input=label)
                ids[name.lower()] = made["issueLabel"]["id"]
        return list(ids.values())

    def _user_id(self, name: str) -> str:
        users = self.users(name)
        users = [one for one in users if one["displayName"].lower() == name.lower()] or users
        if len(users) != 1:
            raise Failure(
                f"Linear has {'several people' if users else 'nobody'} called {name}. "
                "Use Edit to choose the assignee."
            )
        return str(users[0]["id"])
