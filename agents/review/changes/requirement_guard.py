"""Reports a pull request that deletes, skips or weakens a test that a requirement was merged with."""

from collections.abc import Sequence

from agents.base import Agent, Context
from agents.code.listing import latest_text, named
from agents.interfaces.builds import Builds, LinkedTest
from agents.interfaces.memory import Memory
from agents.records.findings import Finding, Review
from agents.records.pull import Pull
from agents.reports.cited_records import citation, resting_on
from agents.repositories.change import ProposedChange, nothing_to_check, proposed_change
from agents.repositories.harmed_tests import HarmedTests, harmed_tests
from agents.repositories.repeated_findings import finish_review, with_anchors
from agents.text import lines_of
from agents.text.credentials import masked

MOST_FINDINGS = 10


class RequirementGuard(Agent[Pull, Review | Finding]):
    name = "requirement_guard"
    group = "review"
    title = "Requirements' tests"
    produces = (Review, Finding)

    def run(self, subject: Pull, ctx: Context) -> Sequence[Review | Finding]:
        proposal = proposed_change(subject, ctx)
        linked = ctx.use(Builds).linked_tests(subject.repository, [file.path for file in proposal.diff])
        if not linked:
            return nothing_to_check("requirements", proposal, "It changes no file with a requirement's test.")
        harmed = harmed_tests(proposal.diff, linked)
        rest = harmed[MOST_FINDINGS:]
        verdict = Review(
            by="requirements",
            commit=proposal.commit,
            summary=f"It changes files that have tests of {_ids(linked)}.",
            blockers=0,
            nits=0,
            warnings=(f"It harms more tests than are listed, of {_ids(rest)}.",) if rest else (),
        )
        found = [_finding(tests, proposal, ctx.use(Memory)) for tests in harmed[:MOST_FINDINGS]]
        return finish_review(verdict, found, proposal, ctx)


def _ids(tests: Sequence[LinkedTest | HarmedTests]) -> str:
    return named(sorted({one.requirement.id for one in tests}))


def _finding(tests: HarmedTests, proposal: ProposedChange, memory: Memory) -> Finding:
    text = latest_text(next(file for file in proposal.diff if file.path == tests.path))
    advice = (
        "Undo that, or have the requirement changed first."
        if tests.certain
        else "Check that it is still tested."
    )
    finding = Finding(
        by="requirements",
        severity="blocker" if tests.certain else "nit",
        path=tests.path,
        line=max(min(tests.line, len(lines_of(text))), 1),
        text=masked(f"{tests.loss} of {citation(tests.requirement, memory)} {advice}"),
        grounds=(masked(f"{tests.loss} of {tests.requirement.id}"),),
    )
    return resting_on(tests.requirement, with_anchors(finding, text))


requirement_guard = RequirementGuard()
