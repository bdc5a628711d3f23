"""Compares a prompt's new wording with the one in force, on its golden cases and on past reviews."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TypeVar

from jinja2 import TemplateError

from agents.base import Agent, Context, NothingToDo, Unworkable
from agents.interfaces.cases import Case, Cases
from agents.interfaces.prompt_versions import PromptTrials, PromptVersion, VersionPair
from agents.prompting.golden import GoldenCase
from agents.records.item import Item
from agents.records.prompt_change import FINDINGS_ON_CARD, BrokenPrompt, PromptChange, PromptEdit, Result
from agents.records.pull import Pull
from agents.review.prompts.proposal import change_card, changed_files
from agents.text import clipped, counted

Tried = TypeVar("Tried")

MEETINGS = 3
CASES_READ = 500
UNASKED_PROMPTS = 3
UNASKED_USD = 1.0

NO_KEY = "Not compared: ANTHROPIC_API_KEY is not set, so this is the diff only."
NOT_YET = "Not compared yet, as that costs money. Compare runs both wordings."
CUT_SHORT = f"Compared only in part, as it had cost over ${UNASKED_USD:.2f}. Compare does the rest."

TALLIES = (
    ("Approved items still drafted", ("approved", "edited"), "no longer drafts what people approved"),
    ("Rejected items that come back", ("rejected",), "brings back what people rejected"),
    ("Added items now found", ("added", "restored"), "no longer finds what people had to add"),
)


class _CannotFill(Exception):
    """The new wording can't be filled in with material that the old one can."""


class PromptRegression(Agent[PromptEdit | Pull, PromptChange | BrokenPrompt]):
    name = "prompt_regression"
    group = "review"
    title = "Prompt comparison"
    produces = (PromptChange, BrokenPrompt)
    without_key = "the diff only"

    def run(self, subject: PromptEdit | Pull, ctx: Context) -> Sequence[PromptChange | BrokenPrompt]:
        trials = ctx.use(PromptTrials)
        pairs, faults = (
            trials.of_pull(subject) if isinstance(subject, Pull) else (trials.of_edit(subject), ())
        )
        if faults:
            return [BrokenPrompt(causes=tuple(faults))]
        if not pairs:
            raise NothingToDo
        if isinstance(subject, Pull) and not trials.asked and (known := _compared(pairs, ctx)):
            return [known]
        # An upgrade reaches every project at once, and nobody in them has asked for it.
        costly = len(pairs) > UNASKED_PROMPTS or (isinstance(subject, PromptEdit) and subject.upgrade)
        held_back = NO_KEY if not trials.has_model else NOT_YET if costly and not trials.asked else None
        comparison = _Comparison(ctx)
        try:
            for pair in pairs:
                comparison.inspect(pair)
            results = () if held_back else tuple(map(comparison.compare, pairs))
        except _CannotFill as error:
            return [BrokenPrompt(causes=(str(error),))]
        caveat = held_back or (CUT_SHORT if comparison.cut_short else None)
        findings = tuple(comparison.findings)
        found = {
            "results": results,
            "findings": findings,
            "warnings": (*findings[:FINDINGS_ON_CARD], *filter(None, [caveat])),
            "untried": caveat in (NOT_YET, CUT_SHORT) or comparison.left_out,
            "in_pull": isinstance(subject, Pull),
        }
        return [change_card(pairs, _cause(subject, pairs)).model_copy(update=found)]


def _compared(pairs: Sequence[VersionPair], ctx: Context) -> PromptChange | None:
    """Return the earlier comparison of these same versions, if there is one.

    A push that leaves the wordings alone must not cost them their results, nor a person's decision.
    """
    changes = tuple(pair.change for pair in pairs)
    earlier = [*ctx.step.last_made(PromptChange), *(saved.record for saved in ctx.run.rejected(PromptChange))]
    return next((one for one in earlier if one.changes == changes and one.results), None)


def _cause(subject: PromptEdit | Pull, pairs: Sequence[VersionPair]) -> str:
    files = clipped(", ".join(dict.fromkeys(path for pair in pairs for path in changed_files(pair))), 300)
    if isinstance(subject, Pull):
        return f"{subject.repository}#{subject.number} changes {files}."
    return "An upgrade has reworded the packaged text." if subject.upgrade else f"{files} has changed."


class _Comparison:
    def __init__(self, ctx: Context) -> None:
        self._ctx, self._trials, self._spent_before = ctx, ctx.use(PromptTrials), ctx.run.spent_usd
        self.findings: list[str] = []
        self.cut_short = self.left_out = False
        self._obstacles: dict[str, list[str]] = {}

    def inspect(self, pair: VersionPair) -> None:
        """Run the checks that need no model."""
        agent = pair.change.agent
        if unused := sorted(pair.old.prompt.variables - pair.new.prompt.variables):
            self._find(f"{agent} would no longer be shown: {', '.join(unused)}.")
        if pair.cases_fault:
            self._find(f"{agent}: the project's own golden cases were left out: {pair.cases_fault}")
        for case in pair.cases:
            if (fault := _unfilled(pair.new, case)) and not _unfilled(pair.old, case):
                raise _CannotFill(f"{agent} can't be filled in for the golden case “{case.name}”: {fault}.")

    def compare(self, pair: VersionPair) -> Result:
        agent, self._obstacles = pair.change.agent, {}
        lines = (self._golden(pair), *self._past(pair))
        for cause, left_out in self._obstacles.items():
            self.left_out = True
            self._find(f"{agent} could not be tried {cause} Not compared: {', '.join(left_out)}.")
        return Result(agent=agent, lines=lines)

    def _both(
        self, pair: VersionPair, what: str, run: Callable[[str, PromptVersion], Tried]
    ) -> list[Tried] | None:
        """Try the old version and then the new.

        A lasting failure is only a warning, or a bad version could block its own repair.
        """
        agent, tried = pair.change.agent, []
        for side, wording in (("old", pair.old), ("new", pair.new)):
            try:
                tried.append(run(agent, wording))
            except (TemplateError, Unworkable) as error:
                # Jinja's own message may quote a meeting.
                unfilled = isinstance(error, TemplateError)
                if unfilled and tried:
                    raise _CannotFill(f"{agent} can't be filled in for {what}.") from None
                cause = "It can't be filled in." if unfilled else error
                self._obstacles.setdefault(f"with the {side} wording. {cause}", []).append(what)
                return None
        return tried

    def _golden(self, pair: VersionPair) -> str:
        agent, trials = pair.change.agent, []
        for case in pair.cases:
            if not self._affordable():
                break
            what = f"the golden case “{case.name}”"
            if not (both := self._both(pair, what, partial(self._trials.try_out, case=case))):
                continue
            old, new = both
            trials.append((not old.misses, not new.misses))
            if worse := [miss for miss in new.misses if miss not in old.misses]:
                self._find(f"Regression: on “{case.name}”, {agent} now misses: {'; '.join(worse)}")
        if not trials:
            return "Golden cases: not run" if pair.cases else "Golden cases: it has none"
        before, after = map(sum, zip(*trials, strict=True))
        return f"Golden cases passed: {before} → {after} of {len(trials)}"

    def _past(self, pair: VersionPair) -> list[str]:
        agent = pair.change.agent
        if not self._trials.can_replay(agent):
            return [f"Past reviews: {agent} can't be replayed, as it works from more than a transcript"]
        meetings: dict[int, list[Case]] = {}
        # A record that was redone has a case for each draft.
        last: dict[str, Case] = {}
        for case in self._ctx.use(Cases).latest(CASES_READ, agent):
            if isinstance(case.drafted or case.kept, Item) and last.setdefault(case.id, case) is case:
                meetings.setdefault(case.run, []).append(case)
        replayed: list[Case] = []
        old: set[str] = set()
        new: set[str] = set()
        for cases in list(meetings.values())[:MEETINGS]:
            what, replay = f"the meeting of {cases[0].id}", partial(self._trials.replay, cases=cases)
            if self._affordable() and (both := self._both(pair, what, replay)):
                old, new, replayed = old | both[0], new | both[1], [*replayed, *cases]
        if not replayed:
            return ["Past reviews: not run" if meetings else "Past reviews: there are none yet"]
        lines = [f"Past reviews: {counted(len({case.run for case in replayed}), 'meeting')} run again"]
        for label, outcomes, regression in TALLIES:
            if ids := {case.id for case in replayed if case.outcome in outcomes}:
                lines.append(f"{label}: {len(ids & old)} → {len(ids & new)} of {len(ids)}")
            if worse := ids & (new - old if "rejected" in outcomes else old - new):
                self._find(f"Regression: {agent} {regression}: {', '.join(sorted(worse))}.")
        return lines

    def _affordable(self) -> bool:
        self.cut_short = not self._trials.asked and self._ctx.run.spent_usd - self._spent_before > UNASKED_USD
        return not self.cut_short

    def _find(self, finding: str) -> None:
        self.findings.append(clipped(finding, 400))


def _unfilled(wording: PromptVersion, case: GoldenCase) -> str | None:
    try:
        if not case.exercise:
            wording.prompt.render(case.material)
    except TemplateError as error:
        return str(error)
    return None


prompt_regression = PromptRegression()
