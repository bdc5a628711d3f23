"""What a project's create screens hold, how Jira describes them, and what it refuses to put in them."""

import datetime as dt
from dataclasses import dataclass

PRIORITIES = ("Highest", "High", "Medium", "Low", "Lowest")
EPIC_LINK = "customfield_10100"


@dataclass(frozen=True)
class Field:
    id: str
    name: str
    type: str = "string"
    options: tuple = ()
    required: bool = False
    default: str | None = None
    many: bool = False

    @property
    def allowed(self):
        """By id."""
        return {str(10_100 + n): name for n, name in enumerate(self.options)}

    @property
    def _schema(self):
        custom = {"custom": "com.pyxis.greenhopper.jira:gh-epic-link"} if self.id == EPIC_LINK else {}
        return {"type": self.type, **custom}

    def described(self):
        label = "value" if self.type == "option" else "name"
        allowed = [{"id": id, label: name} for id, name in self.allowed.items()]
        return {
            "fieldId": self.id,
            "name": self.name,
            "required": self.required,
            "hasDefaultValue": self.default is not None,
            "schema": {"type": "array", "items": self.type} if self.many else self._schema,
            **({"allowedValues": allowed} if self.options else {}),
        }

    def read(self, sent, accounts, user_id):
        """The value as a person would see it. Raises ValueError with Jira's reason."""
        if sent in (None, "", []):
            if self.required or self.id in ("priority", "parent"):
                raise ValueError(f"{self.name} is required.")
            return None
        if self.many != isinstance(sent, list):
            raise ValueError("data was not an array" if self.many else "data was an array")
        read = [self._one(one, accounts, user_id) for one in (sent if self.many else [sent])]
        return read if self.many else read[0]

    def _one(self, sent, accounts, user_id):
        if self.options:
            if not isinstance(sent, dict) or sent.get("id") not in self.allowed:
                raise ValueError(f"Specify a valid value for {self.name}")
            return self.allowed[sent["id"]]
        if self.type == "user":
            if not isinstance(sent, dict) or sent.get(user_id) not in accounts:
                raise ValueError("That user cannot be assigned issues.")
            return sent[user_id]
        if self.type == "issuelink":
            if not isinstance(sent, dict):
                raise ValueError("data was not an object")
            return sent.get("key")
        if not isinstance(sent, int | float if self.type == "number" else str):
            raise ValueError(f"Operation value must be a {self.type}")
        if self.type == "date":
            dt.date.fromisoformat(sent)
        if self.id == "summary" and ("\n" in sent or len(sent.encode("utf-16-le")) > 2 * 255):
            raise ValueError("Summary must be one line of at most 255 characters.")
        if self.id == "labels" and (" " in sent or len(sent) > 255):
            raise ValueError(f"The label '{sent}' is not valid.")
        if self.type == "string" and len(sent) > 32_767:
            raise ValueError("The entered text is too long.")
        return sent


USUAL = (
    Field("summary", "Summary", required=True),
    Field("description", "Description"),
    Field("labels", "Labels", many=True),
    Field("priority", "Priority", "priority", PRIORITIES, default="Medium"),
    Field("assignee", "Assignee", "user"),
    Field("duedate", "Due date", "date"),
)
ALWAYS = (
    Field("project", "Project", "project", required=True),
    Field("issuetype", "Issue Type", "issuetype", required=True),
    Field("reporter", "Reporter", "user", required=True),
)


def usual_screens(cloud):
    """By issue type, then by the field's id."""
    parent = Field("parent", "Parent", "issuelink") if cloud else Field(EPIC_LINK, "Epic Link", "any")
    return {
        name: {field.id: field for field in (*USUAL, parent)}
        for name in ("Epic", "Bug", "Sub-task", "Story", "Task")
    }
