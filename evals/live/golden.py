"""The `golden` part, which runs the golden cases of every model agent in the routing table."""

import json
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import partial

from pydantic import ValidationError
from yaml import YAMLError

from agents.prompting.golden import GoldenCase, parse
from agents.prompting.template import Prompt, Read
from agents.text import clipped
from bot.features.prompts.golden import CaseRunner
from bot.routing import AnyAgent, Routing
from bot.settings import Settings
from evals.live import estimate
from evals.live.part import Case, NotRun, Outcome, Part, Summary
from evals.live.spend_cap import SpendCap


def part(settings: Settings, routing: Routing, read: Read) -> Part:
    prompts = {one: Prompt.load(one.group, one.name, read) for one in routing.agents.values() if one.tier}
    goldens = {agent: _cases_of(agent, read) for agent in prompts}
    cases = [
        Case(
            f"{agent.name}: {case.name}",
            _estimate(settings, agent, prompt, case),
            partial(_run, agent, prompt, case),
        )
        for agent, prompt in prompts.items()
        for case in goldens[agent]
    ]
    return Part(cases, prompts, partial(_summarise, [agent.name for agent in prompts if not goldens[agent]]))


def _cases_of(agent: AnyAgent, read: Read) -> list[GoldenCase]:
    path = f"{agent.group}/{agent.name}.cases.yaml"
    try:
        cases = parse(read(path))
    except FileNotFoundError:
        return []
    except (ValidationError, YAMLError) as error:
        raise NotRun(f"{path} is not a list of cases: {clipped(str(error))}") from None
    if twice := [name for name, times in Counter(case.name for case in cases).items() if times > 1]:
        raise NotRun(f"{path} has two cases called “{twice[0]}”.")
    return cases


def _estimate(settings: Settings, agent: AnyAgent, prompt: Prompt, case: GoldenCase) -> float:
    if case.exercise:
        return estimate.loop(settings, agent, prompt, case.exercise)
    return estimate.call(settings, agent, prompt, len(json.dumps(case.material)), estimate.REPLY_TOKENS)


def _run(
    agent: AnyAgent, prompt: Prompt, case: GoldenCase, runner: CaseRunner, spend_cap: SpendCap
) -> Outcome:
    if misses := runner.try_out(agent, prompt, case).misses:
        return Outcome(state="missed", says=f"expected: {'; '.join(misses)}")
    return Outcome(state="passed")


def _summarise(without_cases: Sequence[str], outcomes: Mapping[str, Outcome]) -> Summary:
    passed = sum(outcome.state == "passed" for outcome in outcomes.values())
    lacking = f"; no cases for {', '.join(without_cases)}" if without_cases else ""
    return Summary(
        passed == len(outcomes) and not lacking, f"{passed} of {len(outcomes)} cases passed{lacking}"
    )
