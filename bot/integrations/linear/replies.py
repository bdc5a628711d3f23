"""Reads Linear's JSON: an issue with its status, comments and relatives."""

import datetime as dt
from collections.abc import Iterator

from agents.interfaces.tracker import NOT_FOUND, NOT_PLANNED, Issue
from agents.records import Option
from bot.integrations.http import Json
from bot.integrations.linear.links import without_title
from bot.integrations.tracker import home_of

ENDED = ("completed", "canceled", "duplicate")
"""The types of state in which no more work is expected."""
_RELATIONS = {"blocks": ("blocks", "is blocked by"), "duplicate": ("duplicates", "is duplicated by")}
"""How a relation reads from each of its ends."""


def issue(found: Json) -> Issue:
    """Read an issue. One in the trash counts as restricted, so that nothing keeps its words."""
    key, url, (status, done) = found["identifier"], without_title(found["url"]), progress(found)
    updated_at = dt.datetime.fromisoformat(found["updatedAt"]).timestamp()
    if found["trashed"] or found["sharedAccess"]["viewerHasOnlySharedAccess"]:
        return Issue(key, url, "", "", status, done, updated_at=updated_at, restricted=True)
    return Issue(
        key=key,
        url=url,
        title=found["title"],
        description=found["description"] or "",
        status=status,
        done=done,
        assignee=found["assignee"] and account(found["assignee"]),
        is_parent=bool(found["children"]["nodes"]),
        updated_at=updated_at,
    )


def account(user: Json) -> Option:
    """Name an account by its username, which is unique in a workspace. People never see its id."""
    return Option(id=user["displayName"], name=user["name"])


def progress(found: Json) -> tuple[str, bool]:
    """Return an issue's status, and whether its work was done."""
    state = found["state"]
    if found["trashed"]:
        return NOT_FOUND, False
    if state["type"] == "completed":
        return state["name"], True
    return NOT_PLANNED if state["type"] in ENDED or found["archivedAt"] else state["name"], False


def comment_line(comment: Json) -> str:
    author = comment["user"] or comment["externalUser"] or comment["botActor"] or {}
    return f"{author.get('name') or 'Anonymous'}: {comment['body']}"


def linked_lines(found: Json, team: str) -> tuple[str, ...]:
    """Describe an issue's relatives. Of another team's issue, which may be private, only the key is given."""
    return tuple(
        f"{relation} {other['identifier']}"
        + (f" ({other['state']['name']}): {other['title']}" if home_of(other["identifier"]) == team else "")
        for relation, other in _relatives(found)
        if not other["trashed"]
    )


def _relatives(found: Json) -> Iterator[tuple[str, Json]]:
    if found["parent"]:
        yield "has parent", found["parent"]
    for child in found["children"]["nodes"]:
        yield "has sub-issue", child
    for end, (listing, other) in enumerate((("relations", "relatedIssue"), ("inverseRelations", "issue"))):
        for relation in found[listing]["nodes"]:
            yield _RELATIONS.get(relation["type"], ("relates to",) * 2)[end], relation[other]
