"""One team in Linear as a tracker.

A new issue or comment gets an id that is made from the ledger's marker. Linear refuses an id that is in use,
so a request whose answer was lost can be sent again, and finding what it made takes no search.
"""

import datetime as dt
import hashlib
import uuid
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Self

from agents.base import Failure
from agents.interfaces.memory import Placed
from agents.interfaces.tracker import MOVED, NOT_FOUND, Issue, dropped
from agents.records import Option
from agents.records.ticket import Ticket
from agents.records.ticket_fields import PARENT, Form
from bot.integrations.errors import Refusal, Unconfirmed
from bot.integrations.http import Json
from bot.integrations.linear import queries, replies
from bot.integrations.linear.api import ABSENT, LinearApi
from bot.integrations.linear.links import KEY, key_in_link, without_title
from bot.integrations.linear.markup import LINEAR
from bot.integrations.linear.team import Team, form
from bot.integrations.passes import Pass
from bot.integrations.ticket_text import summary, values
from bot.integrations.tracker import Changes, Comment, FullIssue
from bot.settings import Project, Settings

STATUSES_A_PAGE = 250


class LinearTracker:
    def __init__(
        self, api: LinearApi, team: str, accounts: Mapping[str, str] = {}, on_pull: str | None = None
    ) -> None:
        """`on_pull` is the status for an issue that gets a pull request."""
        self._api, self.home, self._accounts, self._on_pull = api, team, accounts, on_pull
        self._team = Team(api, team)

    @classmethod
    def connect(cls, settings: Settings, project: Project, home: str) -> Self:
        return cls(LinearApi.connect(settings), home, project.accounts, project.linear_status)

    def forms(self) -> list[Form]:
        return [form(self.home)]

    def account(self, user: str, name: str) -> str | None:
        if user in self._accounts:
            return self._accounts[user]
        # A username such as "sam" may be another Sam's, so only a full name is certain.
        named = [one for one in self._team.users(name) if one["name"].lower() == name.lower()]
        return replies.account(named[0]).id if len(named) == 1 else None

    def people(self) -> list[Option]:
        team = self._team.read(queries.MEMBERS, f"list the people in {self.home}")["team"]
        return [replies.account(user) for user in team["members"]["nodes"]]

    def require_reachable(self) -> None:
        self._team.details()

    def create(self, ticket: Ticket, marker: str) -> str:
        issue = {
            "id": _chosen_id(marker),
            "teamId": self._team.details()["id"],
            "title": summary(ticket.title),
            "description": LINEAR.part(ticket),
            **self._team.input({field: value for field, value in values(ticket).items() if value}),
            "labelIds": self._team.label_ids(ticket.labels, if_present=ticket.tags),
        }
        made = self._insert(queries.CREATE_ISSUE, f"create an issue in {self.home}", issue)
        return without_title(made["issue"]["url"])

    def find(self, marker: str) -> str | None:
        issue = self._api.look_up(queries.ISSUE, _chosen_id(marker), "a new issue")
        return without_title(issue["url"]) if issue else None

    def update(self, key: str, ticket: Ticket) -> str:
        issue = self._own_issue(key, "Change it there.", verbatim=True)
        before = issue["description"] or ""
        changed = LINEAR.changed(before, ticket)
        if LINEAR.leaves_parent(before, ticket, issue["parent"] and issue["parent"]["identifier"]):
            changed[PARENT] = None
        labels = {label["name"]: label["id"] for label in issue["labels"]["nodes"]}
        added, removed = LINEAR.relabelled(before, ticket, labels)
        changes = {
            "title": summary(ticket.title),
            "description": LINEAR.rewritten(before, ticket),
            **self._team.input(changed),
            "addedLabelIds": self._team.label_ids(added),
            "removedLabelIds": [labels[name] for name in removed],
        }
        self._api.write(queries.UPDATE_ISSUE, f"update {key}", id=issue["id"], input=changes)
        return without_title(issue["url"])

    def changes(self, cursor: str | None) -> Changes:
        place = Pass.read(cursor)
        try:
            page = self._list(queries.CHANGES, filter=_changes_filter(self.home, place), after=place.after)
        except Refusal as refusal:
            if not (place.after and refusal.status in (400, ABSENT)):
                raise
            return Changes([], place.at(None), True)  # The issue that the page began after may have gone.
        more = page["pageInfo"]["hasNextPage"]
        following = place.at(page["pageInfo"]["endCursor"]) if more else place.next_pass()
        return Changes([replies.issue(one) for one in page["nodes"]], following, more)

    def comment(self, key: str, comment: Comment, marker: str) -> str:
        issue = self._own_issue(key, "Comment on it there.")
        sent = {"id": _chosen_id(marker), "issueId": issue["id"], "body": LINEAR.comment(comment, marker)}
        return without_title(
            self._insert(queries.CREATE_COMMENT, f"comment on {key}", sent)["comment"]["url"]
        )

    def find_comment(self, key: str, marker: str) -> str | None:
        comment = self._api.look_up(queries.COMMENT, _chosen_id(marker), f"a comment on {key}")
        return without_title(comment["url"]) if comment else None

    def link(self, key: str, url: str, title: str) -> None:
        """Linear keeps one attachment for each address, so linking again only brings the title up to date."""
        link = {"issueId": self._own_issue(key, "Link it there.")["id"], "url": url, "title": summary(title)}
        self._api.write(queries.ATTACH, f"add a link to {key}", input=link)

    def link_pull(self, key: str, url: str, title: str) -> None:
        self.link(key, url, title)
        if self._on_pull:
            move = {"stateId": self._team.state_id(self._on_pull)}
            self._api.write(queries.UPDATE_ISSUE, f"move {key} to {self._on_pull}", id=key, input=move)

    def progress(self, places: Sequence[Placed]) -> Iterator[Placed]:
        for start in range(0, len(places), STATUSES_A_PAGE):
            batch = places[start : start + STATUSES_A_PAGE]
            numbers = [int(place.key.rpartition("-")[2]) for place in batch]
            listed = self._list(queries.STATUSES, numbers=numbers, first=len(numbers))["nodes"]
            found = {issue["identifier"]: issue for issue in listed}
            for place in batch:
                if place.key in found or not dropped(place):
                    issue = found.get(place.key) or self._api.look_up(queries.ISSUE, place.key, place.key)
                    yield _placed(place, issue)

    def key_in(self, text: str) -> str | None:
        if KEY.fullmatch(text := text.strip()):
            return text.upper()
        if not key_in_link(text):
            return None
        return key_in_link(text, self._account()["organization"]["urlKey"].lower())

    def issue(self, key: str) -> Issue | None:
        issue = self._api.look_up(queries.ISSUE, key, key)
        return replies.issue(issue) if issue and self._team.holds(issue) else None

    def full_issue(self, key: str) -> FullIssue:
        issue = replies.issue(self._own_issue(key, "Ship it from there."))
        if issue.restricted:
            raise Failure(f"{key} is in a private team, and was shared with the key's account alone.")
        comments = sorted(self._comments(key), key=lambda comment: comment["createdAt"])
        relatives = self._api.read(queries.RELATIVES, f"show the relatives of {key}", id=key)["issue"]
        return FullIssue(
            key=issue.key,
            url=issue.url,
            title=issue.title,
            description=issue.description,
            comments=tuple(map(replies.comment_line, comments)),
            linked=replies.linked_lines(relatives, self.home),
        )

    def check(self) -> str:
        account, team = self._account()["viewer"]["name"], self._team.details()
        self._api.require_right_to_write()
        if self._on_pull:
            self._team.state_id(self._on_pull)
        return f"{account} in {self.home} ({team['name']})"

    def limits(self) -> list[str]:
        if self._team.details()["visibility"] == "public":
            return []
        return [
            f"{self.home} is a private team, and its issues are shown in this project's channels. "
            "Check that their members may see them."
        ]

    def _insert(self, mutation: str, purpose: str, sent: Json) -> Json:
        """Create something that has a chosen id. If the answer is lost, send it again, so nobody is asked."""
        try:
            return self._api.write(mutation, purpose, input=sent)
        except Unconfirmed:
            # A refusal may mean that the first request arrived, so the doubt stands and the ledger looks.
            with suppress(Failure):
                return self._api.write(mutation, purpose, input=sent)
            raise

    def _account(self) -> Json:
        return self._api.read(queries.ACCOUNT, "say whose key this is")

    def _list(self, query: str, **variables: object) -> Json:
        return dict(self._team.read(query, f"list the issues of {self.home}", **variables)["issues"])

    def _own_issue(self, key: str, if_moved: str, verbatim: bool = False) -> Json:
        issue: Json = self._api.read(queries.ISSUE, f"show {key}", verbatim=verbatim, id=key)["issue"]
        if issue["trashed"]:
            raise Failure(f"{key} has been deleted. Restore it in Linear, then retry.")
        if not self._team.holds(issue):
            raise Failure(f"{key} has moved to another Linear team, as {issue['identifier']}. {if_moved}")
        return issue

    def _comments(self, key: str) -> Iterator[Json]:
        return self._api.each(
            queries.DISCUSSION, f"show the comments on {key}", ("issue", "comments"), id=key
        )


def _chosen_id(marker: str) -> str:
    """Return the id for a marker. Linear takes only a UUID of version 4."""
    return str(uuid.UUID(bytes=hashlib.sha256(marker.encode()).digest()[:16], version=4))


def _placed(place: Placed, issue: Json | None) -> Placed:
    if issue is None:
        return Placed(place.key, place.url, NOT_FOUND)
    if issue["identifier"] != place.key:
        return Placed(place.key, place.url, f"{MOVED} {issue['identifier']}")
    return Placed(place.key, place.url, *replies.progress(issue))


def _changes_filter(team: str, place: Pass) -> Json:
    changed = {"updatedAt": {"gte": f"{dt.datetime.fromtimestamp(place.since, dt.UTC):%FT%TZ}"}}
    is_open = {"and": [{"state": {"type": {"nin": replies.ENDED}}}, {"archivedAt": {"null": True}}]}
    return {
        "and": [{"team": {"key": {"eq": team}}}, {"or": [changed, is_open]} if place.all_open else changed]
    }
