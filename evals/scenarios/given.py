"""What a scenario starts with: the project, what was said, and what the outside world answers."""

from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, BeforeValidator, JsonValue

from bot.settings import Project
from evals.scenarios.names import AgentName, KindName

CHANNEL = "C1"

Reply = dict[str, JsonValue] | str
"""A reply's fields, or in a tool loop `{tool: arguments}`. A text is the cause of a call that fails."""
Fault = Literal["refused", "answer lost", "request lost"]


class Data(BaseModel, frozen=True, extra="forbid"):
    pass


class Check(Data, frozen=True):
    """One of the repository's commands. It fails while a file holds `fails_on`, and none holds `unless`."""

    kind: Literal["build", "test", "lint"]
    line: str
    fails_on: str | None = None
    unless: str | None = None


def _in_the_channel(project: Any) -> Any:
    return {"channels": [CHANNEL], **project} if isinstance(project, dict) else project


def _spoken(line: str) -> str:
    if ": " not in line:
        raise ValueError("a line reads “Speaker: words”")
    return line


class Given(Data, frozen=True):
    project: Annotated[Project, BeforeValidator(_in_the_channel)] = Project(channels=(CHANNEL,))
    key: bool = True
    """Whether there is an API key."""
    transcripts: dict[str, list[Annotated[str, AfterValidator(_spoken)]]] = {}
    replies: dict[AgentName, list[Reply] | Reply] = {}
    """A list is used up in order. Anything else is given every time."""
    files: dict[str, str] = {}
    """On `main`, in each of the project's repositories."""
    branches: dict[str, dict[str, str | None]] = {}
    """How each differs from `main`. A branch's name is also the name of its commit."""
    checks: tuple[Check, ...] = ()
    public: bool = False
    """Whether its repositories on GitHub are."""
    faults: dict[KindName, list[Fault]] = {}
    """What becomes of the first requests to create a record of this kind."""

    def overlaid(self, other: "Given") -> "Given":
        """Transcripts and replies are added by name. Whatever else the other sets is replaced whole."""
        added = {"transcripts": self.transcripts | other.transcripts, "replies": self.replies | other.replies}
        return self.model_copy(update={name: getattr(other, name) for name in other.model_fields_set} | added)
