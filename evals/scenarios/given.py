"""What a scenario starts with: the project, what was said, and what the outside world answers."""

from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, BeforeValidator, JsonValue, ValidationError

from bot.settings import Project
from evals.scenarios.names import AgentName, KindName

CHANNEL = "C1"

Reply = dict[str, JsonValue] | str
"""A reply's fields, or in a tool loop `{tool: arguments}`. Plain text fails the call, with that cause."""
Fault = Literal["refused", "answer lost", "request lost"]


class Data(BaseModel, frozen=True, extra="forbid"):
    pass


class Check(Data, frozen=True):
    """One of the repository's commands. No command is really run."""

    kind: Literal["build", "test", "lint"]
    line: str
    """The command line."""
    fails_on: str | None = None
    """The command fails while any file holds this text."""
    unless: str | None = None
    """It passes all the same while any file holds this text."""
    prints: str = ""
    """Its output when it passes."""
    usual: bool = True
    """Whether the conventions find it. If not, only a recipe or the configuration can name it."""


def _in_the_channel(project: Any) -> Any:
    return {"channels": [CHANNEL], **project} if isinstance(project, dict) else project


def _spoken(line: str) -> str:
    if ": " not in line:
        raise ValueError("a line reads “Speaker: words”")
    return line


class Given(Data, frozen=True):
    """What a scenario starts with. A folder's `given.yaml` holds what all its scenarios share."""

    project: Annotated[Project, BeforeValidator(_in_the_channel)] = Project(channels=(CHANNEL,))
    """A project as in `countersign.toml`. Its channel is `C1`, unless it says otherwise."""
    key: bool = True
    """Whether there is an API key."""
    transcripts: dict[str, list[Annotated[str, AfterValidator(_spoken)]]] = {}
    """Transcripts by name, each a list of lines that read `Speaker: words`."""
    replies: dict[AgentName, list[Reply] | Reply] = {}
    """The model's replies by agent: one for every call, or a list that is used up in order.

    In a tool loop, a reply is `tool: {arguments}`. Plain text makes the call fail.
    """
    files: dict[str, str] = {}
    """The files on `main`, in each of the project's repositories."""
    branches: dict[str, dict[str, str | None]] = {}
    """Each branch's changes to `main`, in which null deletes a file. A branch's name is also its commit."""
    checks: tuple[Check, ...] = ()
    """The repository's commands."""
    issues: dict[str, str] = {}
    """The titles of the open issues in Jira, by key."""
    public: bool = False
    """Whether the project's repositories on GitHub are public."""
    faults: dict[KindName, list[Fault]] = {}
    """By kind, how the first requests to create one end: `refused`, `answer lost` or `request lost`."""

    def overlaid(self, other: "Given") -> "Given":
        """Return this with the other on top: its transcripts and replies are added, and the rest replaces."""
        added = {"transcripts": self.transcripts | other.transcripts, "replies": self.replies | other.replies}
        return self.model_copy(update={name: getattr(other, name) for name in other.model_fields_set} | added)


def describe_error(error: ValidationError) -> str:
    """Return a validation's first error in one line, counting list items from 1."""
    first = error.errors()[0]
    place = ".".join(str(part + 1 if isinstance(part, int) else part) for part in first["loc"])
    cause = "unknown key" if first["type"] == "extra_forbidden" else first["msg"]
    return ": ".join(filter(None, (place.removesuffix(".[key]"), cause.removeprefix("Value error, "))))
