"""The `extraction` part, which scores the meeting route on labelled meetings."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path

from agents.base import Failure
from agents.prompting.template import Prompt
from agents.records.meeting import Meeting
from bot import transcripts
from bot.features.prompts.golden import CaseRunner
from bot.routes import ROUTING
from bot.routing import agents_in
from bot.settings import Settings
from evals.extraction import Labels, Unscorable, measure, meetings
from evals.live import estimate
from evals.live.part import Case, NotRun, Outcome, Part, Summary, total
from evals.live.spend_cap import SpendCap

RECALL, F1 = 0.80, 0.55
"""The model's targets, over all the meetings."""


def part(settings: Settings, folder: Path | None) -> Part:
    if folder is None:
        raise NotRun("It needs labelled meetings. Give --meetings FOLDER, or leave it out with --only.")
    try:
        labelled = meetings(folder, Labels)
    except Unscorable as error:
        raise NotRun(str(error)) from None
    prompts = {
        one: Prompt.load(one.group, one.name) for one in agents_in(ROUTING.routes[Meeting]) if one.tier
    }
    cases = []
    for name, (transcript, labels) in labelled.items():
        size, reply = _characters(transcript), estimate.MEETING_REPLY_TOKENS
        usd = sum(estimate.call(settings, agent, prompt, size, reply) for agent, prompt in prompts.items())
        cases.append(Case(name, usd, partial(_run, transcript, labels)))
    return Part(cases, prompts, _summarise)


def _characters(transcript: Path) -> int:
    try:
        lines = transcripts.read(transcript.read_bytes(), asked=True).lines
    except transcripts.Unreadable as error:
        raise NotRun(f"{transcript.name}: {error}") from None
    return sum(len(f"{line.n} {line.speaker}: {line.text}") for line in lines)


def _run(transcript: Path, labels: Labels, runner: CaseRunner, spend_cap: SpendCap) -> Outcome:
    """Score one meeting. The engine meters its own calls, so its run budget is a share of the cap."""
    config = runner.settings.config
    reservation, share = spend_cap.hold(config.budgets.run_usd)
    config = config.model_copy(update={"budgets": config.budgets.model_copy(update={"run_usd": share})})
    cost = None
    try:
        score = measure(transcript, labels, runner.settings.model_copy(update={"config": config}))
        cost = score.cost_usd
    except Unscorable as error:
        cost = error.cost_usd
        short = share < runner.settings.config.budgets.run_usd
        advice = f" Its budget was the ${share:.2f} left of --max-usd." if short else ""
        raise Failure(f"{error}{advice}") from None
    finally:
        spend_cap.pay(reservation, cost)
    small_talk = len(score.small_talk)
    return Outcome(
        state="missed" if small_talk else "passed",
        says=f"recall {score.recall:.2f}, precision {score.precision:.2f}, {small_talk} from small talk",
        f1=round(score.f1, 3),
        counts={"pairs": len(score.pairs), "items": score.items, "labels": score.labels, "talk": small_talk},
    )


def _summarise(outcomes: Mapping[str, Outcome]) -> Summary:
    pairs, talk = total(outcomes, "pairs"), total(outcomes, "talk")
    labels, items = total(outcomes, "labels"), total(outcomes, "items")
    recall, f1 = pairs / (labels or 1), 2 * pairs / (labels + items or 1)
    figures = f"recall {recall:.2f} ({RECALL:.2f} needed), F1 {f1:.2f} ({F1} needed), {talk} from small talk"
    return Summary(recall >= RECALL and f1 >= F1 and not talk, figures)
