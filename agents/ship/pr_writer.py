"""Puts the pull request together from the run's records, which must vouch for this very commit."""

from collections.abc import Iterable, Sequence

from agents.base import Agent, Context, Failure
from agents.code.diffs import FileDiff, masked_diff
from agents.interfaces.builds import Builds
from agents.interfaces.memory import Entry, Memory
from agents.records.commit import Commit, NoCommit
from agents.records.findings import By, Finding, Review
from agents.records.item import Item
from agents.records.merge import Merge
from agents.records.plan import Plan
from agents.records.pull_request import NothingToOpen, PullRequest
from agents.records.task import Feedback
from agents.reports.cited_records import people_behind
from agents.repositories.branch import Branch
from agents.repositories.harmed_tests import harmed_tests
from agents.repositories.material import abridged
from agents.ship.diff_checks import check_diff
from agents.ship.pr_description import Description
from agents.ship.tester import CheckResult
from agents.text import clipped
from agents.text.credentials import masked

ON_THE_CARD = 200
IN_THE_BODY = 900
DIFF_SHOWN = 200_000


class PrWriter(Agent[Plan | Feedback, PullRequest | NothingToOpen]):
    name = "pr_writer"
    group = "ship"
    title = "Pull request"
    produces = (PullRequest, NothingToOpen)

    def run(self, subject: Plan | Feedback, ctx: Context) -> Sequence[PullRequest | NothingToOpen]:
        branch = Branch.so_far(ctx)
        if branch.conflicts:
            raise Failure("The merge's conflicts have not been resolved. Redo the implementer's step.")
        if not (diff := branch.diff()):
            return [NothingToOpen(base=branch.base)]
        review, tested = _review_of(branch.reviewed_as, ctx), _tests_of(branch.head, ctx)
        of_tests = _latest(branch.reviewed_as, "tests", ctx)
        checks = check_diff(branch, diff)
        warned, clean = [c for c in checks if c.found], [c for c in checks if not c.found]
        harmed = _harm_to_requirements(branch, diff, ctx)
        findings = [saved.record for saved in ctx.step.so_far(Finding)]
        # These stand only if a person ended the fix rounds.
        open_blockers = [each for each in findings if each.blocks and each.commit == branch.reviewed_as]
        doubts = (
            *([f"It fails its checks. {tested.summary}"] if tested.blocks else []),
            *(
                f"Blockers still stand: {one.path}:{one.line}: {clipped(one.text, 300)}"
                for one in open_blockers
            ),
            *tested.warnings,
            # Whatever was too large for the review of the tests was too large for the reviewer.
            *(review.warnings or (of_tests.warnings if of_tests else ())),
            *(warning for commit in ctx.step.so_far(Commit) for warning in commit.record.warnings),
            *(warning for undone in ctx.step.so_far(NoCommit) for warning in undone.record.warnings),
        )
        rejected = _once(saved.record for saved in ctx.run.rejected(Finding))
        unfixed = {finding.point for finding in (*rejected, *open_blockers)}
        description = Description(
            task=branch.task,
            plan=branch.plan,
            approved_by=ctx.step.so_far(Plan)[-1].approved_by,
            review=review,
            of_tests=of_tests,
            fixed=_once(each for each in findings if each.blocks and each.point not in unfixed),
            rejected=rejected,
            nits=_once(each for each in findings if not each.blocks),
            tested=tested,
            warnings=(
                *(f"{line}." for line in harmed),
                *(check.line(IN_THE_BODY) for check in warned),
                *doubts,
            ),
            checked=[check.line(IN_THE_BODY) for check in clean],
            spent_usd=ctx.run.spent_usd,
            commits=[saved.record for saved in ctx.step.so_far(Commit)],
        )
        warnings = (
            *(f"{line} ({people_behind(entry, ctx.use(Memory))})." for line, entry in harmed.items()),
            *(check.line(ON_THE_CARD) for check in warned),
            *doubts,
        )
        accepted = _accepted_before(branch, ctx)
        pull_request = PullRequest(
            repository=branch.task.repository,
            branch=branch.task.branch,
            base=branch.plan.base,
            changes=branch.changes,
            title=description.title(),
            body=description.body(),
            # The ticket has its link by the time there is feedback, and people may have moved it since.
            jira=branch.task.jira if isinstance(subject, Plan) else None,
            from_meetings=branch.task.from_meetings,
            files=tuple(file.path for file in diff),
            tested=tested.summary,
            diff=abridged("\n".join(map(masked_diff, diff)), DIFF_SHOWN),
            checked=tuple(check.line(ON_THE_CARD) for check in clean),
            warnings=() if accepted.issuperset(warnings) else warnings,
        )
        return [pull_request]


def _harm_to_requirements(branch: Branch, diff: Sequence[FileDiff], ctx: Context) -> dict[str, Entry[Item]]:
    """Return a line for each harm to a requirement's tests, with the requirement.

    The plan can't excuse one, as its approver was not told whose tests they are. A line has no more of the
    requirement than its id, so it may be public.
    """
    linked = ctx.use(Builds).linked_tests(branch.task.repository, [file.path for file in diff])
    harmed = harmed_tests(diff, linked)
    return {masked(f"{one.loss} of {one.requirement.id}"): one.requirement for one in harmed}


def _accepted_before(branch: Branch, ctx: Context) -> set[str]:
    """Return the warnings that a person has approved for this very diff, before the base was merged in."""
    if branch.reviewed_as == branch.head:
        return set()
    merges = [saved.record.change for saved in ctx.step.so_far(Merge) if saved.record.reviewed_as]
    return {
        warning
        for saved in ctx.step.so_far(PullRequest)
        if saved.approved_by and all(one in (*saved.record.changes, *merges) for one in branch.changes)
        for warning in saved.record.warnings
    }


def _review_of(head: str, ctx: Context) -> Review:
    if not (review := _latest(head, "reviewer", ctx)):
        raise Failure(f"Commit {head[:7]} has not been reviewed. Redo the review.")
    return review


def _latest(head: str, by: By, ctx: Context) -> Review | None:
    reviews = (saved.record for saved in reversed(ctx.step.so_far(Review)))
    return next((one for one in reviews if (one.commit, one.by) == (head, by) and not one.idle), None)


def _tests_of(head: str, ctx: Context) -> CheckResult:
    results = [saved.record for saved in ctx.step.so_far(CheckResult) if saved.record.commit == head]
    if not results:
        raise Failure(f"Commit {head[:7]} has not been tested. Redo the tests.")
    return results[-1]


def _once(findings: Iterable[Finding]) -> list[Finding]:
    return list({finding.point: finding for finding in findings}.values())


pr_writer = PrWriter()
