"""`python -m evals live`: estimates the cost, asks for consent, runs the cases and reports on them."""

import datetime as dt
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from multiprocessing.pool import ThreadPool
from pathlib import Path
from tempfile import TemporaryDirectory

import typer
from pydantic import ValidationError

from agents.base import Failure, Unavailable
from agents.model import Claude
from agents.prompting.template import Read, packaged
from agents.text import clipped, counted
from bot.cli.terminal import PATIENCE
from bot.features.prompts.golden import CaseRunner
from bot.integrations.claude import claude_for
from bot.routes import ROUTING
from bot.routing import Routing
from bot.settings import BadSettings, Settings
from bot.text import printable
from evals.live import baseline, extraction, golden, review
from evals.live.baseline import Results
from evals.live.part import Case, NotRun, Outcome, Part
from evals.live.spend_cap import SpendCap

PARTS = ("extraction", "golden", "review")
BASELINE = Path(__file__).with_name("baseline.json")


@dataclass(frozen=True)
class Options:
    baseline: Path
    only: Sequence[str] = ()
    """Names of parts, alone or joined by commas."""
    meetings: Path | None = None
    jobs: int = 4
    max_usd: float = 20
    yes: bool = False
    save_baseline: bool = False
    answered_by: str = ""


def run(
    options: Options, routing: Routing = ROUTING, read: Read = packaged, diffs: Path = review.DIFFS
) -> bool:
    """Return True if every chosen part ran, met its target and is no worse than its baseline."""
    try:
        names, earlier, settings = _chosen(options), _baseline(options), Settings.load()
        builders: dict[str, Callable[[], Part]] = {
            "extraction": partial(extraction.part, settings, options.meetings),
            "golden": partial(golden.part, settings, routing, read),
            "review": partial(review.part, settings, diffs, read),
        }
        parts, left_out = _build_parts({name: builders[name] for name in names})
        estimate = _show_estimate(parts, left_out, options)
        if not (claude := claude_for(settings)):
            raise NotRun("ANTHROPIC_API_KEY is not set.")
        if not parts:
            raise NotRun("No part can start.")
        _require_consent(estimate, options)
    except (NotRun, BadSettings) as cause:
        _say(f"Live tier: not run. {cause}")
        return False

    outcomes = _run_cases(parts, settings, claude, options)
    passed, results = not left_out, {}
    for name, part in parts.items():
        results[name] = _results(part, outcomes[name], settings, options)
        passed &= _report(name, part, results[name], earlier.get(name))
    for name, why in left_out.items():
        _say(f"{name}: not run. {why}")
    if options.save_baseline:
        _save(options.baseline, results)
    _say(f"Live tier: {'passed' if passed else 'failed'}.")
    return passed


def _chosen(options: Options) -> list[str]:
    named = [name.strip() for given in options.only for name in given.split(",")]
    if unknown := [name for name in named if name not in PARTS]:
        raise NotRun(f"There is no part called “{unknown[0]}”. There are: {', '.join(PARTS)}.")
    return [name for name in PARTS if name in named or not named]


def _baseline(options: Options) -> dict[str, Results]:
    """Load the baseline. Whatever would prevent comparing or saving is found before money is spent."""
    if options.save_baseline != bool(options.answered_by.strip()):
        raise NotRun("--save-baseline and --answered-by TEXT go together.")
    if options.save_baseline and not options.baseline.parent.is_dir():
        raise NotRun(f"There is no folder {options.baseline.parent} for the baseline.")
    try:
        return baseline.load(options.baseline)
    except (ValidationError, OSError) as error:
        raise NotRun(f"{options.baseline} can't be read as a baseline: {clipped(str(error))}") from None


def _build_parts(builders: Mapping[str, Callable[[], Part]]) -> tuple[dict[str, Part], dict[str, str]]:
    parts, left_out = {}, {}
    for name, build in builders.items():
        try:
            parts[name] = build()
        except NotRun as cause:
            left_out[name] = str(cause)
    return parts, left_out


def _show_estimate(parts: Mapping[str, Part], left_out: Mapping[str, str], options: Options) -> float:
    costs = {name: sum(case.estimate_usd for case in part.cases) for name, part in parts.items()}
    _say(f"Estimate: about ${sum(costs.values()):.2f}, with a cap of ${options.max_usd:.2f}.")
    for name, part in parts.items():
        _say(f"  {name}: {counted(len(part.cases), 'case')}, about ${costs[name]:.2f}")
    for name, why in left_out.items():
        _say(f"  {name}: not run. {why}")
    return sum(costs.values())


def _require_consent(estimate: float, options: Options) -> None:
    if not estimate <= options.max_usd:
        raise NotRun("The estimate is over the cap. Raise --max-usd, or choose less with --only.")
    try:
        agreed = options.yes or typer.confirm("Spend it?", err=True)
    except typer.Abort:
        agreed = False
    if not agreed:
        raise NotRun("Nothing was spent. Answer y, or give --yes.")


def _run_cases(
    parts: Mapping[str, Part], settings: Settings, claude: Claude, options: Options
) -> dict[str, dict[str, Outcome]]:
    cases = [(name, case) for name, part in parts.items() for case in part.cases]
    spend_cap = SpendCap(options.max_usd)
    done: dict[tuple[str, str], Outcome] = {}
    try:
        # This pool's threads are daemons, so that Ctrl-C does not wait for replies.
        with (
            TemporaryDirectory(ignore_cleanup_errors=True) as home,
            ThreadPool(options.jobs) as pool,
            closing(spend_cap),
        ):
            runner = CaseRunner(
                settings.model_copy(update={"home": Path(home)}), claude, spend_cap, spend_cap.is_open
            )
            for key, outcome in pool.imap_unordered(partial(_outcome_of, runner, spend_cap), cases):
                done[key] = outcome
                _say(f"[{len(done)}/{len(cases)}] {' / '.join(key)}: {outcome.state}", err=True)
    finally:
        unsure = (
            f", and up to ${spend_cap.unknown:.2f} for work that was cut short" if spend_cap.unknown else ""
        )
        _say(f"Cost: ${spend_cap.spent:.2f}{unsure}.")
    return {name: {case.name: done[name, case.name] for case in part.cases} for name, part in parts.items()}


def _run(case: Case, runner: CaseRunner, spend_cap: SpendCap) -> Outcome:
    """Run a case, waiting out a short outage, which would otherwise leave a whole part without a result."""
    deadline = time.monotonic() + PATIENCE
    while True:
        try:
            return case.run(runner, spend_cap)
        except Unavailable as fault:
            if time.monotonic() + (pause := max(fault.retry_after, 2)) > deadline:
                raise
            time.sleep(pause)


def _outcome_of(
    runner: CaseRunner, spend_cap: SpendCap, named: tuple[str, Case]
) -> tuple[tuple[str, str], Outcome]:
    name, case = named
    try:
        outcome = _run(case, runner, spend_cap)
    except Failure as failure:
        outcome = Outcome(state="error", says=clipped(str(failure), 500))
    except Exception as fault:
        # One case that cannot be filled in must not lose the others, which have been paid for.
        outcome = Outcome(state="error", says=clipped(f"{type(fault).__name__}: {fault}", 500))
    return (name, case.name), outcome


def _results(part: Part, outcomes: dict[str, Outcome], settings: Settings, options: Options) -> Results:
    return Results(
        answered_by=options.answered_by.strip(),
        on=dt.datetime.now(dt.UTC).date(),
        models={agent.name: settings.models[agent.tier] for agent in part.prompts if agent.tier},
        prompts={agent.name: prompt.hash for agent, prompt in part.prompts.items()},
        figures=part.summarise(outcomes).figures,
        cases=outcomes,
    )


def _report(name: str, part: Part, now: Results, then: Results | None) -> bool:
    comparison = baseline.compare(then, now) if then else baseline.Comparison([], [], [])
    errors, worse = _errors(now), len(comparison.worse)
    faults = [f"{counted(n, 'case')} {what}" for n, what in ((errors, "errored"), (worse, "got worse")) if n]
    passed = bool(now.cases) and part.summarise(now.cases).met and not faults
    _say(f"{name}: {'passed' if passed else 'failed'}. {'; '.join([now.figures, *faults])}.")
    for case, outcome in now.cases.items():
        _say(f"  {outcome.state:<7}{case}{f' · {outcome.says}' if outcome.says else ''}")
    if not then:
        _say("  There is no baseline to compare with.")
        return passed
    same = "" if comparison.worse or comparison.better else " no case is worse or better."
    _say(f"  Against the baseline of {then.on}, answered by {then.answered_by}:{same}")
    for line in (
        *(f"Worse: {case}" for case in comparison.worse),
        *(f"Better: {case}" for case in comparison.better),
        *comparison.notes,
    ):
        _say(f"    {line}")
    return passed


def _save(path: Path, results: Mapping[str, Results]) -> None:
    complete = {name: part for name, part in results.items() if part.cases and not _errors(part)}
    if complete:
        baseline.save(path, complete)
        _say(f"Saved the baseline of {', '.join(complete)} in {path}.")
    if rest := [name for name in results if name not in complete]:
        _say(f"Did not save the baseline of {', '.join(rest)}: not every case was answered.")


def _errors(results: Results) -> int:
    return sum(outcome.state == "error" for outcome in results.cases.values())


def _say(line: str, err: bool = False) -> None:
    typer.echo(printable(line), err=err)
