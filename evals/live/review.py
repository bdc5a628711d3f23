"""The reviewer, on changes with one planted bug and on clean ones."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path

from pydantic import ValidationError
from yaml import YAMLError

from agents.prompting.template import Prompt, Read
from agents.records.findings import Finding
from agents.review.changes.reviewer import reviewer
from agents.text import clipped
from bot.features.prompts.golden import Examiner
from bot.settings import Settings
from evals.live import estimate, planted
from evals.live.part import Case, NotRun, Outcome, Part, Verdict, total
from evals.live.planted import Diff
from evals.live.purse import Purse

FOUND, OF_EVERY = 10, 12


def part(settings: Settings, folder: Path, read: Read) -> Part:
    prompt = Prompt.load(reviewer.group, reviewer.name, read)
    diffs = {path.stem: _read(path) for path in sorted(folder.glob("*.yaml"))}
    if {bool(diff.bug) for diff in diffs.values()} != {True, False}:
        raise NotRun(f"{folder} needs both diffs with a bug and clean ones.")
    cases = [
        Case(name, estimate.loop(settings, reviewer, prompt, diff.exercise), partial(_run, prompt, diff))
        for name, diff in diffs.items()
    ]
    return Part(cases, {reviewer: prompt}, partial(_judge, diffs))


def scored(diff: Diff, findings: Sequence[Finding]) -> Outcome:
    blockers = [finding for finding in findings if finding.blocks]
    if not diff.bug:
        if blockers:
            says = f"a blocker on a clean diff: {_quoted(blockers)}"
            return Outcome(state="missed", says=says, counts={"false alarms": 1})
        return Outcome(state="passed", says="clean, and no blocker")
    hits = [finding for finding in findings if diff.is_the_bug(finding)]
    others = [finding for finding in blockers if finding not in hits]
    besides = f" Other blockers: {_quoted(others)}" if others else ""
    if any(hit.blocks for hit in hits):
        return Outcome(state="passed", says=f"found.{besides}")
    if hits:
        return Outcome(state="missed", says=f"only a nit: {_quoted(hits)}{besides}", counts={"nits": 1})
    return Outcome(state="missed", says=f"not found: {diff.bug.what}{besides}")


def _read(path: Path) -> Diff:
    try:
        return planted.read(path)
    except (ValidationError, YAMLError) as error:
        raise NotRun(f"{path.name} is not a diff to review: {clipped(str(error))}") from None


def _run(prompt: Prompt, diff: Diff, examiner: Examiner, purse: Purse) -> Outcome:
    done = examiner.work(reviewer, prompt, diff.exercise)
    if done.gave_up:
        return Outcome(state="missed", says=f"expected: {done.gave_up}")
    return scored(diff, [record for record in done.records if isinstance(record, Finding)])


def _judge(diffs: Mapping[str, Diff], outcomes: Mapping[str, Outcome]) -> Verdict:
    found = [outcomes[name].state == "passed" for name, diff in diffs.items() if diff.bug]
    clean = [outcomes[name].state == "passed" for name, diff in diffs.items() if not diff.bug]
    needed = -(-len(found) * FOUND // OF_EVERY)
    figures = (
        f"{sum(found)} of {len(found)} bugs found ({needed} needed), "
        f"{total(outcomes, 'nits')} more only as a nit; "
        f"{sum(clean)} of {len(clean)} clean diffs passed, {total(outcomes, 'false alarms')} with a blocker"
    )
    return Verdict(sum(found) >= needed and all(clean), figures)


def _quoted(findings: Sequence[Finding]) -> str:
    return " ".join(f"{one.path}:{one.line} “{clipped(one.text, 400)}”" for one in findings)
