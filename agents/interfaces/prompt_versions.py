"""A change to a project's prompts, and how an agent tries its two wordings out."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

from agents.interfaces.cases import Case
from agents.prompting.golden import Golden, Trial
from agents.prompting.template import Prompt
from agents.records.prompt_change import PromptEdit, Rewording
from agents.records.pull import Pull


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


class PromptTrials(Protocol):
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
