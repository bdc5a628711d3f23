"""Reads Jira's JSON: an issue type's create form, and an issue with its comments and relatives."""

import datetime as dt
from collections import Counter
from collections.abc import Iterator

from agents.interfaces.tracker import NOT_PLANNED, Issue
from agents.records import Choice, Option
from agents.records.ticket_fields import (
    ASSIGNEE,
    DUE,
    LABELS,
    PARENT,
    PRIORITY,
    Form,
    labels_field,
    parent_field,
)
from bot.integrations.http import Json
from bot.integrations.tracker import home_of

_AUTOMATIC = ("project", "issuetype", "summary", "description", "reporter")
"""The fields that nobody is asked for. The reporter is the token's account."""
_EPIC_LINK = "com.pyxis.greenhopper.jira:gh-epic-link"
_NOT_DONE = ("won't do", "won't fix", "duplicate", "cannot reproduce", "incomplete", "declined", "canceled")
"""Jira's own names for an ending without the work. No field says so, and all are in the Done category."""

STATUS_FIELDS = "status,resolution"
ISSUE_FIELDS = f"summary,description,assignee,issuetype,updated,security,{STATUS_FIELDS}"


def form(type: Json, fields: list[Json], project: str) -> Form:
    choices = {one["fieldId"]: _choice(one) for one in fields if one["fieldId"] not in _AUTOMATIC}
    epic_links = (one["fieldId"] for one in fields if one.get("schema", {}).get("custom") == _EPIC_LINK)
    parent_as = PARENT if PARENT in choices else next(epic_links, PARENT)
    if (parent := choices.pop(parent_as, None)) and (parent.required or not is_epic(type)):
        field = parent_field(r"[A-Z][A-Z0-9_]+-[0-9]+", f"{project}-12", parent.label)
        choices[PARENT] = field.model_copy(update={"required": parent.required})
    if labelled := bool(choices.pop(LABELS, None)):
        choices[LABELS] = labels_field(255, spaces=False)
    usual = (PRIORITY, ASSIGNEE, DUE, PARENT, LABELS)
    return Form(
        type=Option(id=type["id"], name=type["name"]),
        fields=tuple(one for one in choices.values() if one.required or one.id in usual),
        labelled=labelled,
        parent_as=parent_as,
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
        open=field["fieldId"] == ASSIGNEE,
    )


def issue(found: Json, url: str) -> Issue:
    """Read an issue that has `ISSUE_FIELDS`."""
    fields = found["fields"]
    restricted, user, type = bool(fields.get("security")), fields.get("assignee"), fields["issuetype"]
    status, done = progress(fields)
    return Issue(
        key=found["key"],
        url=url,
        title="" if restricted else fields["summary"],
        description="" if restricted else fields.get("description") or "",
        status=status,
        done=done,
        assignee=account(user) if user and not restricted else None,
        type=type["name"],
        is_parent=is_epic(type),
        updated_at=dt.datetime.fromisoformat(fields["updated"]).timestamp(),
        restricted=restricted,
    )


def progress(fields: Json) -> tuple[str, bool]:
    """Return an issue's status, and whether its work was done."""
    status = fields["status"]
    over = status["statusCategory"]["key"] == "done"
    endings = (status, fields.get("resolution") or status)
    if over and any(one["name"].casefold() in _NOT_DONE for one in endings):
        return NOT_PLANNED, False
    return status["name"], over


def parent(fields: Json, form: Form) -> str | None:
    found = fields.get(form.parent_as)
    return found["key"] if isinstance(found, dict) else found


def account(user: Json) -> Option:
    """Cloud knows a user by accountId, and Data Center by name."""
    return Option(id=user.get("accountId") or user["name"], name=user["displayName"])


def people(users: list[Json]) -> list[Option]:
    """Return the people among these users. Namesakes are told apart by their email address or account."""
    users = [one for one in users if one.get("active", True) and one.get("accountType") != "app"]
    uses = Counter(one["displayName"] for one in users)
    return [
        Option(id=one.id, name=f"{one.name} ({user.get('emailAddress') or one.id})")
        if uses[one.name] > 1
        else one
        for user, one in zip(users, map(account, users), strict=True)
    ]


def is_epic(type: Json) -> bool:
    """Only Cloud gives a type's level."""
    return bool(type["hierarchyLevel"] == 1 if "hierarchyLevel" in type else type["name"] == "Epic")


def comment_line(comment: Json) -> str:
    author = (comment.get("author") or {}).get("displayName", "Anonymous")
    # The token's account may be in a role that the channel's members are not in.
    return f"{author}: {'(a restricted comment, left out)' if comment.get('visibility') else comment['body']}"


def linked_lines(issue: Json) -> tuple[str, ...]:
    """Describe an issue's parent, subtasks and links. Of another project's issue, only the key is given."""
    project = home_of(issue["key"])
    return tuple(_linked(relation, other, project) for relation, other in _relatives(issue["fields"]))


def _relatives(fields: Json) -> Iterator[tuple[str, Json]]:
    if fields.get("parent"):
        yield "has parent", fields["parent"]
    for subtask in fields.get("subtasks") or ():
        yield "has subtask", subtask
    for link in fields.get("issuelinks") or ():
        direction = "outward" if "outwardIssue" in link else "inward"
        yield link["type"][direction], link[f"{direction}Issue"]


def _linked(relation: str, issue: Json, project: str) -> str:
    if home_of(issue["key"]) != project:
        return f"{relation} {issue['key']}"
    return f"{relation} {issue['key']} ({issue['fields']['status']['name']}): {issue['fields']['summary']}"
