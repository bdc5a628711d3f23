"""Looks for tests that cannot fail, or that miss the change. Named so that no runner takes it for a test."""

from collections.abc import Sequence
from dataclasses import replace

from pydantic import Field

from agents.base import Agent, Context
from agents.code.diffs import is_code
from agents.code.listing import left_out, listing_with_surroundings, named
from agents.code.test_parsing import belongs_to_tests, is_test_file
from agents.code.weakening import parse_tests
from agents.records.findings import Finding, Review
from agents.records.pull import Pull
from agents.repositories.change import (
    ProposedChange,
    Subject,
    nothing_to_check,
    proposed_change,
    read_only_checkout,
)
from agents.repositories.repeated_findings import finish_review
from agents.review.changes.review_loop import MAX_TEXT, Submission, confident_findings, explore
from agents.review.changes.weak_tests import ineffective_tests, weakened_tests
from agents.text import clipped
from agents.text.credentials import masked

MOST_BY_CODE = 10
MOST_SHOWN = 50
NO_CODE = "The change has no code in it."


class SubmitTestReview(Submission):
    """Hand in the review of the tests, which ends your work. With nothing to report, give an empty list."""

    summary: str = Field(description="One sentence: what the tests show of the change, and what they don't.")


class ReviewerOfTests(Agent[Subject, Review | Finding]):
    name = "test_reviewer"
    group = "review"
    title = "Test review"
    produces = (Review, Finding)
    tier = "standard"
    reply = SubmitTestReview
    without_key = "code checks only"

    def run(self, subject: Subject, ctx: Context) -> Sequence[Review | Finding]:
        if not (proposal := _of_code(subject, ctx)).diff:
            return nothing_to_check("tests", proposal, NO_CODE)
        files = listing_with_surroundings(proposal.diff)
        parsed = parse_tests(proposal.diff)
        ineffective, weakened = ineffective_tests(parsed), weakened_tests(parsed)
        caught = [*ineffective, *weakened]
        with read_only_checkout(subject, proposal, ctx) as checkout:
            reply = explore(
                "submit_test_review",
                SubmitTestReview,
                proposal,
                files,
                checkout,
                ctx,
                caught=caught[:MOST_SHOWN],
            )
            sure = confident_findings(reply, "tests", proposal, checkout)
        verdict = Review(
            by="tests",
            commit=proposal.commit,
            summary=clipped(masked(reply.summary), MAX_TEXT),
            blockers=0,
            nits=0,
            doubtful=len(reply.findings) - len(sure),
            warnings=left_out("The review of the tests", proposal.diff, files),
        )
        places = {(one.path, one.line) for one in caught}
        new = [one for one in sure if (one.path, one.line) not in places]
        return _with_code_checks(verdict, _listed(ineffective, weakened, subject), new, proposal, ctx)

    def run_offline(self, subject: Subject, ctx: Context) -> Sequence[Review | Finding]:
        if not (proposal := _of_code(subject, ctx)).diff:
            return nothing_to_check("tests", proposal, NO_CODE)
        parsed = parse_tests(proposal.diff)
        tests = [one for one in parsed if is_test_file(one.file.path) and one.file.after]
        unread = [one.file.path for one in tests if one.after is None]
        did = "Code looked for tests that cannot fail" if tests else "It adds or edits no test"
        verdict = Review(
            by="tests",
            commit=proposal.commit,
            summary=f"{did}. Whether the tests cover the change was not checked.",
            blockers=0,
            nits=0,
            warnings=(f"Code could not read the tests in: {named(unread)}.",) if unread else (),
        )
        caught = _listed(ineffective_tests(parsed), weakened_tests(parsed), subject)
        return _with_code_checks(verdict, caught, [], proposal, ctx)


def _of_code(subject: Subject, ctx: Context) -> ProposedChange:
    """Return the code and the tests' own data. Empty if there is no code."""
    proposal = proposed_change(subject, ctx)
    diff = [f for f in proposal.diff if is_code(f) or (belongs_to_tests(f.path) and not f.special)]
    return replace(proposal, diff=diff if any(map(is_code, diff)) else [])


def _listed(ineffective: Sequence[Finding], weakened: Sequence[Finding], subject: Subject) -> list[Finding]:
    """Return the faults that code found and this review reports, blockers first."""
    # In /ship, the pull request's own card warns of weakened tests, and knows which the plan allowed.
    return sorted(
        [*ineffective, *(weakened if isinstance(subject, Pull) else ())], key=lambda one: not one.blocks
    )


def _with_code_checks(
    verdict: Review,
    caught: Sequence[Finding],
    found: Sequence[Finding],
    proposal: ProposedChange,
    ctx: Context,
) -> list[Review | Finding]:
    if rest := caught[MOST_BY_CODE:]:
        paths = named(list(dict.fromkeys(one.path for one in rest)))
        more = f"Code found {len(rest)} more faults in tests than are listed, in: {paths}."
        verdict = verdict.model_copy(update={"warnings": (*verdict.warnings, more)})
    return finish_review(verdict, [*caught[:MOST_BY_CODE], *found], proposal, ctx)


test_reviewer = ReviewerOfTests()
