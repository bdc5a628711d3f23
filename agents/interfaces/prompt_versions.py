"""A change to a project's prompts, and how an agent tries its two wordings out."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

from agents.interfaces.cases import Case
from agents.prompting.golden import GoldenCase, Trial
from agents.prompting.template import Prompt
from agents.records.prompt_change import PromptEdit, Rewording
from agents.records.pull import Pull


@dataclass(frozen=True)
class PromptVersion:
    files: Mapping[str, str]
    """The prompt's text and that of all it includes, by path."""
    prompt: Prompt


@dataclass(frozen=True)
class VersionPair:
    change: Rewording
    old: PromptVersion
    new: PromptVersion
    cases: Sequence[GoldenCase]
    cases_fault: str | None
    """Why the project's own are not among them."""


class PromptTrials(Protocol):
    @property
    def has_model(self) -> bool: ...

    @property
    def asked(self) -> bool:
        """Whether a person has asked for this attempt, and so for what it costs."""

    def of_edit(self, edit: PromptEdit) -> Sequence[VersionPair]: ...

    def of_pull(self, pull: Pull) -> tuple[Sequence[VersionPair], Sequence[str]]:
        """Return the prompts that a pull request would change, and what it would break."""

    def try_out(self, agent: str, wording: PromptVersion, case: GoldenCase) -> Trial:
        """Try a version of a prompt on a golden case.

        Like `replay`, raise Unworkable if that can't be done here.
        """

    def can_replay(self, agent: str) -> bool: ...

    def replay(self, agent: str, wording: PromptVersion, cases: Sequence[Case]) -> frozenset[str]:
        """Run an agent again on these cases' one meeting, and return the ids of those that it drafts."""
