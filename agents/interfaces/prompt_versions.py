"""A change to a project's prompts, and how an agent tries its two wordings out."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

from pydantic import BaseModel

from agents.golden import Golden, Trial
from agents.interfaces.cases import Case
from agents.model.prompt import Prompt
from agents.records import Card, Occasion, digest
from agents.records.pull import Pull

SHORT = 8
"""Characters of a hash that people are shown."""


class Rewording(BaseModel, frozen=True):
    """One agent's prompt, by its hashes."""

    agent: str
    old: str
    new: str
    contract: str
    """A hash of the variables and the schema that both were written for."""
    cases: str
    """A hash of the project's own golden cases for it."""


def version_of(changes: Sequence[Rewording]) -> str:
    """What an approval names: the new prompt's hash, or one hash for several."""
    return changes[0].new if len(changes) == 1 else digest([[one.agent, one.new] for one in changes])


class PromptEdit(Occasion, frozen=True):
    """One edit. It changes several prompts if it is to a file that they include."""

    kind = "prompt edit"

    changes: tuple[Rewording, ...]
    upgrade: bool = False
    """Only packaged text has changed."""

    def card(self) -> Card:
        return Card(f"New wording for {', '.join(change.agent for change in self.changes)}")


class PromptNotice(Occasion, frozen=True):
    kind = "prompt notice"
    news = True

    text: str

    def card(self) -> Card:
        return Card(self.text)


@dataclass(frozen=True)
class Wording:
    files: Mapping[str, str]
    """The prompt's text and that of all it includes, by path."""
    prompt: Prompt


@dataclass(frozen=True)
class Pair:
    change: Rewording
    old: Wording
    new: Wording
    cases: Sequence[Golden]
    cases_fault: str | None
    """Why the project's own are not among them."""


class Wordings(Protocol):
    @property
    def has_model(self) -> bool: ...

    @property
    def asked(self) -> bool:
        """Whether a person has asked for this attempt, and so for what it costs."""

    def of_edit(self, edit: PromptEdit) -> Sequence[Pair]: ...

    def of_pull(self, pull: Pull) -> tuple[Sequence[Pair], Sequence[str]]:
        """What it would change, against the wordings in force, and what it would break."""

    def try_out(self, agent: str, wording: Wording, case: Golden) -> Trial:
        """Raises Unworkable if that can't be done here, as does `replay`."""

    def can_replay(self, agent: str) -> bool: ...

    def replay(self, agent: str, wording: Wording, cases: Sequence[Case]) -> frozenset[str]:
        """Run it again on the one meeting of these cases. Gives the ids of those that it drafts."""
