"""Reads Jira's JSON: an issue type's create form, and an issue's comments and relatives."""

from collections.abc import Iterator

from agents.records import Choice, Option
from agents.records.ticket_fields import ASSIGNEE, DUE, PRIORITY, Form
from bot.integrations.http import Json
from bot.integrations.tracker import home_of

_AUTOMATIC = ("project", "issuetype", "summary", "description", "labels", "reporter")
"""The fields that nobody is asked for. The reporter is the token's account."""


def form(type: Json, fields: list[Json]) -> Form:
    choices = (_choice(field) for field in fields if field["fieldId"] not in _AUTOMATIC)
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
