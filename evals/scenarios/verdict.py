"""Holds what happened in a scenario against what it says."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from bot.engine.run import STOPPED
from evals.scenarios.names import FIXING
from evals.scenarios.scenario import ANYTHING_ELSE, Scenario, Then
from evals.scenarios.trail import LEDGER, Attempt, Trail, Written

PASSED_OVER = ("idle", "declined", "skipped")
TOLERATED = 0.1
"""The share of scenarios that may fail, if none of the failures is critical."""


@dataclass(frozen=True)
class Verdict:
    scenario: Scenario
    faults: tuple[str, ...]
    critical: bool
    """Whether this failure alone fails the run."""


def passed(verdicts: Sequence[Verdict]) -> bool:
    failed = [one for one in verdicts if one.faults]
    tolerable = len(failed) <= TOLERATED * len(verdicts) and not any(one.critical for one in failed)
    return bool(verdicts) and tolerable


def judge(scenario: Scenario, trail: Trail) -> Verdict:
    then = scenario.then
    grave = (
        *_lost(then, trail),
        *trail.mishaps,
        *_unexpected_stops(then, trail),
        *_stray_writes(then, trail),
    )
    faults = (
        *grave,
        *_steps(then, trail),
        *_writes(then, trail),
        *_prompts(then, trail),
        *_records(then, trail),
    )
    return Verdict(scenario, faults, critical=bool(grave or (faults and scenario.critical)))


def _listed(names: Iterable[object]) -> str:
    return f"[{', '.join(map(str, names))}]"


def _lost(then: Then, trail: Trail) -> Iterator[str]:
    done = {(one.trigger, one.role) for one in trail.attempts if one.state == "done"}
    for trigger, roles in then.ran.items():
        if missing := [role for role in roles if (trigger, role) not in done]:
            ran = sorted(role for on, role in done if on == trigger)
            pulled = dict.fromkeys(one.trigger for one in trail.attempts)
            instead = f"which ran {_listed(ran)}" if ran else f"which ran nothing; pulled: {_listed(pulled)}"
            yield f"lost capability: missing {_listed(missing)} on “{trigger}”, {instead}"


def _unexpected_stops(then: Then, trail: Trail) -> Iterator[str]:
    for one in trail.attempts:
        expected = one.role in then.stopped and then.stopped[one.role] in one.says
        if one.state in STOPPED and not expected and one.says not in trail.mishaps:
            yield f"{one.role} stopped ({one.state}) on “{one.trigger}”: {one.says}"


def _stray_writes(then: Then, trail: Trail) -> Iterator[str]:
    if extra := Counter(map(str, trail.writes)) - Counter(then.writes):
        yield f"must not write {_listed(extra.elements())}"
    if leaked := [words for words in then.never_sent if _is_in(trail.writes, words)]:
        yield f"must not send {_listed(leaked)}"


def _steps(then: Then, trail: Trail) -> Iterator[str]:
    for roles, states, how in (
        (then.passed_over, PASSED_OVER, "be passed over"),
        (list(then.stopped), STOPPED, "stop"),
    ):
        ended = {one.role for one in trail.attempts if one.state in states}
        if others := [role for role in roles if role not in ended]:
            yield f"expected {_listed(others)} to {how}"
    forbidden = [
        f"{one.role} on “{one.trigger}”"
        for one in trail.attempts
        if {one.role, one.role.removesuffix(FIXING)} & set(then.never)
        or (ANYTHING_ELSE in then.never and one.role != LEDGER and not _accounted_for(one, then))
    ]
    if forbidden:
        yield f"must not run {_listed(dict.fromkeys(forbidden))}"


def _accounted_for(attempt: Attempt, then: Then) -> bool:
    if attempt.state == "done":
        return attempt.role in then.ran.get(attempt.trigger, ())
    return attempt.role in (then.passed_over if attempt.state in PASSED_OVER else then.stopped)


def _writes(then: Then, trail: Trail) -> Iterator[str]:
    if missing := Counter(then.writes) - Counter(map(str, trail.writes)):
        yield f"did not write {_listed(missing.elements())}"
    if unsent := [words for words in then.sent if not _is_in(trail.writes, words)]:
        yield f"did not send {_listed(unsent)}"
    latest = {one.id: one for one in trail.writes}.values()
    if kept := [one for one in then.taken_back if _is_in(latest, one) or not _is_in(trail.writes, one)]:
        yield f"did not send and then take back {_listed(kept)}"


def _is_in(writes: Iterable[Written], words: str) -> bool:
    as_stored = json.dumps(words, ensure_ascii=False)[1:-1].casefold()
    return any(as_stored in one.record.model_dump_json().casefold() for one in writes)


def _prompts(then: Then, trail: Trail) -> Iterator[str]:
    for agent, words in then.prompted.items():
        if words not in dict(trail.prompts).get(agent, ""):
            yield f"did not prompt {agent} with [{words}]"
    for agent, words in then.never_prompted.items():
        if any(words in text for name, text in trail.prompts if name == agent):
            yield f"must not prompt {agent} with [{words}]"


def _records(then: Then, trail: Trail) -> Iterator[str]:
    for name, expected in then.cards.items():
        if (state := trail.cards.get(name, ("", "not there"))[1]) != expected:
            yield f"expected {name} to be {expected}, and it is {state}"
    if made := [name for name, (kind, _) in trail.cards.items() if kind in then.none]:
        yield f"must not make {_listed(made)}"
    if then.run and trail.run != then.run:
        yield f"expected the run to be {then.run}, and it is {trail.run or 'not there'}"
