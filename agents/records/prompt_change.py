"""An edit to a project's prompts, and the card on which it waits for approval."""

from collections.abc import Sequence

from pydantic import BaseModel

from agents.records import Card, Occasion, Record, Section, short_hash
from agents.text import clipped
from agents.text.markdown import fenced

DIFF_ON_CARD, LINES_ON_CARD, CONTEXT_ON_CARD = 2400, 30, 70
RESULTS_ON_CARD = 3
FINDINGS_ON_CARD = 4


SHORT = 8
"""The number of characters of a hash that people are shown."""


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
    """Return what an approval names: the new prompt's hash, or one hash for several."""
    return changes[0].new if len(changes) == 1 else short_hash([[one.agent, one.new] for one in changes])


class PromptEdit(Occasion, frozen=True):
    """One edit. It changes several prompts if it is to a file that they include."""

    kind = "prompt edit"

    changes: tuple[Rewording, ...]
    upgrade: bool = False
    """Whether only packaged text has changed."""

    def card(self) -> Card:
        return Card(f"New wording for {', '.join(change.agent for change in self.changes)}")


class PromptNotice(Occasion, frozen=True):
    kind = "prompt notice"
    news = True

    text: str

    def card(self) -> Card:
        return Card(self.text)


class Result(BaseModel, frozen=True):
    agent: str
    lines: tuple[str, ...]


class PromptChange(Record, frozen=True):
    kind = "prompt change"
    prefix = "PRM"
    plural = "Prompt changes"

    changes: tuple[Rewording, ...]
    cause: str
    """What changed the text, as a sentence."""
    diff: str
    results: tuple[Result, ...] = ()
    findings: tuple[str, ...] = ()
    """All the findings, in full. The warnings have the first few."""
    untried: bool = False
    """Whether some of the comparison waits for a person to ask for it."""
    in_pull: bool = False
    approved_as: str | None = None
    """The card, on a pull request, whose approval this one carries over."""

    @property
    def version(self) -> str:
        return version_of(self.changes)[:SHORT]

    @property
    def agents(self) -> str:
        return ", ".join(change.agent for change in self.changes)

    def card(self) -> Card:
        several = len(self.changes) > 1
        reworded = f"{len(self.changes)} prompts" if several else self.agents
        return Card(
            f"{self.cause} The new version is {self.version}.",
            title=f"Review a new wording of {reworded}",
            sections=tuple(
                Section(title=result.agent if several else "Old → new", facts=tuple(zip(result.lines)))
                for result in self.results[:RESULTS_ON_CARD]
            ),
            points=("This is only the start. Read it all has the rest.",) if self._overflows else (),
            facts=(("Prompts", self.agents),) if several else (),
            code="\n".join(self._lines[:LINES_ON_CARD])[:DIFF_ON_CARD],
            retry="Compare" if self.untried else None,
            does="lets exactly this text go into force once it is merged"
            if self.in_pull
            else "puts exactly this text into force; until then agents keep the old one",
        )

    def document(self) -> str | None:
        if not self._overflows:
            return None
        return "\n\n".join([*filter(None, [self.report and fenced(self.report)]), fenced(self.diff)])

    @property
    def report(self) -> str:
        lines = [f"{result.agent}: {line}" for result in self.results for line in result.lines]
        return "\n".join([*lines, *self.findings])

    @property
    def _overflows(self) -> bool:
        many = len(self.results) > RESULTS_ON_CARD or len(self.findings) > FINDINGS_ON_CARD
        return many or len(self._lines) > LINES_ON_CARD or len("\n".join(self._lines)) > DIFF_ON_CARD

    @property
    def _lines(self) -> list[str]:
        """A line is often a whole paragraph, so those that have not changed are cut short."""
        return [
            f"{line[:CONTEXT_ON_CARD]}…" if line.startswith(" ") and len(line) > CONTEXT_ON_CARD else line
            for line in self.diff.split("\n")
        ]


class BrokenPrompt(Record, frozen=True):
    """A prompt edit that can't be used.

    It takes the place of the card, so that there is no text to approve.
    """

    kind = "broken prompt"
    prefix = "BRK"
    plural = "Broken prompts"
    approve_label = "Confirm"

    causes: tuple[str, ...]

    @property
    def blocks(self) -> bool:
        return True

    def card(self) -> Card:
        causes = "\n".join(clipped(cause, 400) for cause in self.causes[:10])
        return Card(causes, title="Fix this prompt edit, which can't go into force")
