"""One Jira project as a tracker.

The library's helpers for create metadata and search each raise on Cloud or on Data Center, so this asks for
the paths themselves.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from agents.base import Failure
from agents.interfaces.memory import Placed
from agents.interfaces.tracker import (
    ASSIGNEE,
    DUE,
    MOVED,
    NOT_FOUND,
    NOT_PLANNED,
    PRIORITY,
    Choice,
    Form,
    Option,
    dropped,
)
from agents.records.ticket import Ticket
from bot.integrations.base import Json, Refusal, home_of
from bot.integrations.jira.api import AT_GATEWAY, JiraApi
from bot.integrations.ticket_text import WIKI, summary, values

PAGE = 100
USERS = 1000

_OURS = ("project", "issuetype", "summary", "description", "labels", "reporter")
"""Filled in by the create itself. The reporter is the token's account."""
_STANDING = "status,resolution"
_NOT_DONE = ("won't do", "won't fix", "duplicate", "cannot reproduce", "incomplete", "declined", "canceled")
"""Jira's own names for an ending without the work. No field says so, and all are in the Done category."""
_WRAPPED = {
    "group": "name",
    "issuelink": "key",
    "project": "key",
    "timetracking": "originalEstimate",
    "component": "name",
    "version": "name",
    "option": "value",
}


class JiraTracker:
    def __init__(self, api: JiraApi, project: str, accounts: Mapping[str, str]) -> None:
        self._api, self.home, self._accounts = api, project, accounts

    def forms(self) -> list[Form]:
        path = f"issue/createmeta/{self.home}/issuetypes"
        types = [one for one in self._listed(path, "issueTypes") if not one.get("subtask")]
        if not types:
            raise Failure(
                f"Jira offers no issue type in {self.home}. Ask a Jira administrator to give the token's "
                "account the Create Issues permission."
            )
        return [_form(one, self._listed(f"{path}/{one['id']}", "fields")) for one in types]

    def account(self, user: str, name: str) -> str | None:
        return self._accounts.get(user) or self._named(name)

    def reach(self) -> None:
        self._api.get(f"project/{self.home}", f"show project {self.home}")

    def create(self, ticket: Ticket, marker: str) -> str:
        fields = {
            "project": {"key": self.home},
            **({"labels": [_label(marker), *ticket.tags]} if ticket.form.labelled else {}),
            **self._fields(ticket, [field for field, value in values(ticket).items() if value]),
            "description": WIKI.part(ticket),
        }
        purpose = f"create an issue in {self.home}"
        self._api.site()  # A failure to find it afterwards would pass for a failure to create the issue.
        return self._url(self._api.send("POST", "issue", purpose, {"fields": fields}, _names(ticket))["key"])

    def find(self, marker: str) -> str | None:
        """In any project, since a rule may have moved it at once."""
        found = self._search(f'labels = "{_label(marker)}" ORDER BY created ASC')
        return next((self._url(issue["key"]) for issue in found), None)

    def update(self, key: str, ticket: Ticket) -> str:
        issue = self._api.get(f"issue/{key}", f"show {key}", verbatim=True, fields="description")
        if home_of(issue["key"]) != self.home:
            raise Failure(f"{key} has moved to another Jira project, as {issue['key']}. Change it there.")
        before = issue["fields"].get("description") or ""
        # An issue can't be without a priority once it has one.
        changed = [
            field for field, value in WIKI.changed(before, ticket).items() if value or field != PRIORITY
        ]
        fields = self._fields(ticket, changed) | {"description": WIKI.rewritten(before, ticket)}
        self._api.send("PUT", f"issue/{key}", f"update {key}", {"fields": fields}, _names(ticket))
        return self._url(key)

    def progress(self, places: Sequence[Placed]) -> Iterator[Placed]:
        for start in range(0, len(places), PAGE):
            batch = places[start : start + PAGE]
            found = {issue["key"]: issue for issue in self._by_key([place.key for place in batch])}
            for place in batch:
                if place.key in found or not dropped(place):
                    seen = self._seen(place, found.get(place.key))
                    # An earlier release stored links at the gateway, which people can't open.
                    yield (
                        replace(seen, url=self._url(place.key)) if AT_GATEWAY.match(place.url or "") else seen
                    )

    def _seen(self, place: Placed, issue: Json | None) -> Placed:
        """An issue that the search left out is too new for it, has moved, or is gone."""
        try:
            issue = issue or self._api.get(f"issue/{place.key}", f"show {place.key}", fields=_STANDING)
        except Refusal as refusal:
            if refusal.status not in (403, 404):
                raise
            return Placed(place.key, place.url, NOT_FOUND)
        if issue["key"] != place.key:
            return Placed(place.key, place.url, f"{MOVED} {issue['key']}")
        status = issue["fields"]["status"]
        over = status["statusCategory"]["key"] == "done"
        endings = (status, issue["fields"].get("resolution") or status)
        if over and any(one["name"].casefold() in _NOT_DONE for one in endings):
            return Placed(place.key, place.url, NOT_PLANNED)
        return Placed(place.key, place.url, status["name"], over)

    def _by_key(self, keys: list[str]) -> list[Json]:
        """Jira may refuse a whole query for a key that is gone, and then says which."""
        while keys:
            listed = ", ".join(f'"{key}"' for key in keys)
            try:
                return list(self._search(f'project = "{self.home}" AND key in ({listed})'))
            except Refusal as refusal:
                gone = set(re.findall(r"\w+-\d+", str(refusal))).intersection(keys)
                if refusal.status != 400 or not gone:
                    raise
                keys = [key for key in keys if key not in gone]
        return []

    def _search(self, jql: str) -> Iterator[Json]:
        path, seen = "search/jql" if self._api.cloud else "search", 0
        place: Json = {}
        while True:
            page = self._api.get(
                path, f"search {self.home}", jql=jql, fields=_STANDING, maxResults=PAGE, **place
            )
            yield from page["issues"]
            seen += len(page["issues"])
            if page.get("nextPageToken"):
                place = {"nextPageToken": page["nextPageToken"]}
            elif page["issues"] and seen < page.get("total", 0):
                place = {"startAt": seen}
            else:
                return

    def _listed(self, path: str, in_cloud: str) -> list[Json]:
        """Data Center calls every such list `values`, and Cloud has a name for each."""
        found: list[Json] = []
        while True:
            purpose = f"say what an issue in {self.home} needs"
            page = self._api.get(path, purpose, startAt=len(found), maxResults=PAGE)
            items = page.get(in_cloud) or page.get("values") or []
            found += items
            if not items or len(found) >= page["total"]:
                return found

    def _named(self, name: str) -> str | None:
        """Jira's own search also matches the beginnings of names, and email addresses."""
        query: Json = {
            "project": self.home,
            "maxResults": USERS,
            "query" if self._api.cloud else "username": name,
        }
        try:
            users = self._api.get("user/assignable/search", f"list the people in {self.home}", **query)
        except Refusal as refusal:
            if refusal.status == 401:
                raise
            return None  # The token's account may not browse users.
        exact = [one for one in users if one["displayName"].casefold().split() == name.casefold().split()]
        return str(exact[0][self._user_id]) if len(exact) == 1 else None

    @property
    def _user_id(self) -> str:
        return "accountId" if self._api.cloud else "name"

    def _fields(self, ticket: Ticket, wanted: Sequence[str]) -> Json:
        choices = {choice.id: choice for choice in filter(None, (ticket.type, *ticket.fields))}
        sent = {field: self._value(choices[field]) if field in choices else None for field in wanted}
        return sent | {"summary": summary(ticket.title)}

    def _value(self, choice: Choice) -> object:
        value: object = choice.value
        if choice.value is None:
            return [] if choice.many else None
        if choice.holds == "user":
            value = {self._user_id: (not choice.options and self._named(choice.value)) or choice.value}
        elif choice.options:
            value = {"id": choice.value}
        elif choice.holds == "number":
            value = float(choice.value) if "." in choice.value else int(choice.value)
        elif choice.holds in _WRAPPED:
            value = {_WRAPPED[choice.holds]: choice.value}
        return [value] if choice.many else value

    def _url(self, key: str) -> str:
        return f"{self._api.site()}/browse/{key}"


def _label(marker: str) -> str:
    return f"countersign-{marker}"


def _names(ticket: Ticket) -> dict[str, str]:
    return {"summary": "Title"} | {one.id: one.label for one in filter(None, (ticket.type, *ticket.fields))}


def _form(type: Json, fields: list[Json]) -> Form:
    choices = (_choice(field) for field in fields if field["fieldId"] not in _OURS)
    return Form(
        type=Option(id=type["id"], name=type["name"]),
        fields=tuple(one for one in choices if one.required or one.id in (PRIORITY, ASSIGNEE, DUE)),
        labelled=any(field["fieldId"] == "labels" for field in fields),
    )


def _choice(field: Json) -> Choice:
    schema = field.get("schema", {})
    allowed = (one for one in field.get("allowedValues", ()) if "id" in one and not one.get("disabled"))
    return Choice(
        id=field["fieldId"],
        label=field["name"],
        options=tuple(
            Option(id=str(o["id"]), name=o.get("name") or o.get("value") or str(o["id"])) for o in allowed
        ),
        required=field["required"] and not field.get("hasDefaultValue"),
        holds=schema.get("items") or schema.get("type", "string"),
        many=schema.get("type") == "array",
    )
