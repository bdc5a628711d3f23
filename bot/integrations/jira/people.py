"""Finds the people who can be assigned a Jira project's issues."""

from dataclasses import dataclass

from agents.records import Option
from bot.integrations.errors import Refusal
from bot.integrations.http import Json
from bot.integrations.jira import replies
from bot.integrations.jira.api import JiraApi

LISTED, SEARCHED = 100, 1000


@dataclass(frozen=True)
class People:
    api: JiraApi
    project: str

    def listed(self) -> list[Option]:
        """Return all of them, or none if they are many: a name could have a namesake that was left out."""
        users = self._search("", LISTED)
        return replies.people(users) if len(users) < LISTED else []

    def account_named(self, name: str) -> str | None:
        """Return the one account with exactly this name. Jira's search also matches prefixes and emails."""
        users = self._search(name, SEARCHED)
        exact = [one for one in users if one["displayName"].casefold().split() == name.casefold().split()]
        return replies.account(exact[0]).id if len(exact) == 1 else None

    def reference(self, account: str) -> Json:
        """Return a user as a field's value."""
        return {"accountId" if self.api.cloud else "name": account}

    def _search(self, name: str, most: int) -> list[Json]:
        query: Json = {
            "project": self.project,
            "maxResults": most,
            "query" if self.api.cloud else "username": name,
        }
        try:
            return list(self.api.get("user/assignable/search", f"list the people in {self.project}", **query))
        except Refusal as refusal:
            if refusal.status == 401:
                raise
            return []  # The token's account may not browse users.
