"""Writes a pull request's title and body. They may be public, so they hold no meeting's words or secret."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from urllib.parse import quote

from agents.records.commit import Commit
from agents.records.findings import Finding, Review
from agents.records.merge import Merge
from agents.records.plan import Plan
from agents.records.task import Task
from agents.ship.tester import CheckResult
from agents.text import clipped
from agents.text.credentials import masked
from agents.text.markdown import fenced, literal, unlinked

MAX_TITLE = 200
QUOTATION = 30
"""The fewest characters that count as a quotation. Any shorter match may well be a coincidence."""


@dataclass(frozen=True)
class Description:
    task: Task
    plan: Plan
    approved_by: str | None
    review: Review
    fixed: Sequence[Finding]
    rejected: Sequence[Finding]
    nits: Sequence[Finding]
    tested: CheckResult
    warnings: Sequence[str]
    checked: Sequence[str]
    spent_usd: float
    of_tests: Review | None = None
    commits: Sequence[Commit] = ()

    def title(self) -> str:
        return unlinked(clipped(self._public(self.plan.goal), MAX_TITLE))

    def body(self) -> str:
        # The rooms add up to well under GitHub's 65,536 characters.
        sections = [
            ("", list(self._opening()), 6_000),
            ("## Warnings", [f"- ⚠️ {self._text(warning)}" for warning in self.warnings], 12_000),
            ("## Plan", list(self._plan()), 12_000),
            ("## The implementer's notes", list(self._notes()), 3_000),
            ("## Updates from the base", list(self._merges()), 1_000),
            ("## Review", list(self._reviews()), 5_000),
            ("### Blockers fixed", self._findings(self.fixed), 5_000),
            ("### Findings that a person rejected", self._findings(self.rejected), 4_000),
            ("### Nits", self._findings(self.nits), 4_000),
            ("## Tests", list(self._tests()), 6_000),
            ("## Checked by code", [f"- {self._text(line)}" for line in self.checked], 5_000),
            ("## Cost", [f"${self.spent_usd:.2f} in model calls."], 100),
        ]
        written = (f"{heading}\n\n{_within(rows, room)}".strip() for heading, rows, room in sections if rows)
        return "\n\n".join(written) + "\n"

    def _opening(self) -> Iterator[str]:
        source, url = literal(clipped(self.task.source or "link")), self.task.url or ""
        if re.match(r"https?://", url):
            yield f"Task: [{source}]({quote(url, safe=':/?=&%#')})\n"
        elif self.task.source:
            yield f"Task: {source}\n"
        approval = (
            f" The plan was approved by {literal(clipped(self.approved_by))}." if self.approved_by else ""
        )
        yield f"Written and reviewed by models, through Countersign. It needs a person's review.{approval}"

    def _plan(self) -> Iterator[str]:
        yield from f"{self.plan.overview(self._text)}\n".split("\n")
        for number, task in enumerate(self.plan.tasks, 1):
            files = ", ".join(f"{file.path} ({file.change})" for file in task.files)
            yield f"{number}. {self._text(f'{task.title}: {files}')}"
            yield from (f"{' ' * len(f'{number}. ')}- {self._text(step.text, 300)}" for step in task.steps)

    def _notes(self) -> Iterator[str]:
        noted = (commit for commit in self.commits if commit.note)
        yield from (f"- {self._text(f'{commit.change.message}: {commit.note}')}" for commit in noted)

    def _merges(self) -> Iterator[str]:
        """Yield a line for each merge, the latest first. One that was never resolved is not on the branch."""
        merged = {commit.change.merges for commit in self.commits if not _conflicts(commit)}
        for commit in reversed(self.commits):
            if isinstance(commit, Merge) and (base := commit.change.merges) and base in merged:
                paths = ", ".join(_conflicts(commit))
                how = f", and a model resolved the conflicts in {paths}" if paths else " with no conflict"
                yield f"- {self._text(f'{base.branch} at {base.commit[:7]} was merged in{how}', 400)}."

    def _reviews(self) -> Iterator[str]:
        if self.review.commit != self.tested.commit:
            yield f"Reviewed at {self.review.commit[:7]}. The branch's own changes are the same since.\n"
        yield self._text(self.review.summary)
        if self.of_tests:
            yield f"\nOf its tests: {self._text(self.of_tests.summary, 600)}"

    def _findings(self, findings: Sequence[Finding]) -> list[str]:
        return [f"- {self._text(f'{each.path}:{each.line}: {each.text}')}" for each in findings]

    def _tests(self) -> Iterator[str]:
        yield f"**{self.tested.state.capitalize()}** at {self.tested.commit[:7]}.\n"
        if self.tested.state != "passed":
            yield f"{self._text(self.tested.summary.partition(': ')[2])}\n"
        if self.tested.installed:
            yield f"With the dependencies of the branch's {self._text(', '.join(self.tested.installed))}.\n"
        yield from (f"- {self._text(line, 200)}: {state}" for line, state in self.tested.commands)
        if self.tested.excerpt:
            yield f"\n{fenced(self._public(self.tested.excerpt))}"

    def _text(self, text: str, limit: int = 1400) -> str:
        return literal(clipped(self._public(text), limit))

    def _public(self, text: str) -> str:
        """Take the meeting's words and any credentials out of a text.

        The planner reads the task's background, and may have copied from it.
        """
        quotes = [evidence.quote for evidence in (*self.task.evidence, *self.plan.evidence)]
        for private in (*self.task.background, *quotes):
            for passage in re.split(r'[\n“”"]|[.:?!](?:\s|$)', private):
                if len(passage.strip()) >= QUOTATION:
                    text = re.sub(r"\s+".join(map(re.escape, passage.split())), "[…]", text, flags=re.I)
        return masked(text)


def _conflicts(commit: Commit) -> list[str]:
    return [conflict.path for conflict in commit.conflicts] if isinstance(commit, Merge) else []


def _within(rows: Sequence[str], room: int) -> str:
    """Join as many whole rows as fit, as a cut could leave an escape or a code block open."""
    for count, row in enumerate(rows):
        room -= len(row) + 1
        if room < 0:
            return "\n".join([*rows[:count], f"\n{len(rows) - count} more left out for length."])
    return "\n".join(rows)
