"""Checks what happened in a scenario against what it expects."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from bot.engine.run import STOPPED
from evals.scenarios.names import FIXING
from evals.scenarios.scenario import ANYTHING_ELSE, Scenario, Then
from evals.scenarios.trace import LEDGER, Attempt, RecordedWrite, Trace

PASSED_OVER = ("idle", "declined", "skipped")
TOLERATED = 0.1
"""The share of scenarios that may fail, if none of the failures is critical."""


@dataclass(frozen=True)
class Result:
    scenario: Scenario
    failures: tuple[str, ...]
    critical: bool
    """Whether this failure alone fails the whole command."""


def passed(results: Sequence[Result]) -> bool:
    failed = [one for one in results if one.failures]
    tolerable = len(failed) <= TOLERATED * len(results) and not any(one.critical for one in failed)
    return bool(results) and tolerable


def check_expectations(scenario: Scenario, trace: Trace) -> Result:
    then = scenario.then
    critical = (
        *_lost(then, trace),
        *trace.errors,
        *_unexpected_stops(then, trace),
        *_stray_writes(then, trace),
    )
    failures = (
        *critical,
        *_steps(then, trace),
        *_writes(then, trace),
        *_prompts(then, trace),
        *_records(then, trace),
    )
    return Result(scenario, failures, critical=bool(critical or (failures and scenario.critical)))


def _listed(names: Iterable[object]) -> str:
    return f"[{', '.join(map(str, names))}]"


def _lost(then: Then, trace: Trace) -> Iterator[str]:
    done = {(one.trigger, one.role) for one in trace.attempts if one.state == "done"}
    for trigger, roles in then.ran.items():
        if missing := [role for role in roles if (trigger, role) not in done]:
            ran = sorted(role for on, role in done if on == trigger)
            pulled = dict.fromkeys(one.trigger for one in trace.attempts)
            instead = f"which ran {_listed(ran)}" if ran else f"which ran nothing; pulled: {_listed(pulled)}"
            yield f"lost capability: missing {_listed(missing)} on “{trigger}”, {instead}"


def _unexpected_stops(then: Then, trace: Trace) -> Iterator[str]:
    for one in trace.attempts:
        expected = one.role in then.stopped and then.stopped[one.role] in one.says
        if one.state in STOPPED and not expected and one.says not in trace.errors:
            yield f"{one.role} stopped ({one.state}) on “{one.trigger}”: {one.says}"


def _stray_writes(then: Then, trace: Trace) -> Iterator[str]:
    if extra := Counter(map(str, trace.writes)) - Counter(then.writes):
        yield f"must not write {_listed(extra.elements())}"
    if leaked := [words for words in then.never_sent if _is_in(trace.writes, words)]:
        yield f"must not send {_listed(leaked)}"


def _steps(then: Then, trace: Trace) -> Iterator[str]:
    for roles, states, how in (
        (then.passed_over, PASSED_OVER, "be passed over"),
        (list(then.stopped), STOPPED, "stop"),
    ):
        ended = {one.role for one in trace.attempts if one.state in states}
        if others := [role for role in roles if role not in ended]:
            yield f"expected {_listed(others)} to {how}"
    forbidden = [
        f"{one.role} on “{one.trigger}”"
        for one in trace.attempts
        if {one.role, one.role.removesuffix(FIXING)} & set(then.never)
        or (ANYTHING_ELSE in then.never and one.role != LEDGER and not _accounted_for(one, then))
    ]
    if forbidden:
        yield f"must not run {_listed(dict.fromkeys(forbidden))}"


def _accounted_for(attempt: Attempt, then: Then) -> bool:
    if attempt.state == "done":
        return attempt.role in then.ran.get(attempt.trigger, ())
    return attempt.role in (then.passed_over if attempt.state in PASSED_OVER else then.stopped)


def _writes(then: Then, trace: Trace) -> Iterator[str]:
    if missing := Counter(then.writes) - Counter(map(str, trace.writes)):
        yield f"did not write {_listed(missing.elements())}"
    if unsent := [words for words in then.sent if not _is_in(trace.writes, words)]:
        yield f"did not send {_listed(unsent)}"
    latest = {one.id: one for one in trace.writes}.values()
    if kept := [one for one in then.taken_back if _is_in(latest, one) or not _is_in(trace.writes, one)]:
        yield f"did not send and then take back {_listed(kept)}"


def _is_in(writes: Iterable[RecordedWrite], words: str) -> bool:
    as_stored = json.dumps(words, ensure_ascii=False)[1:-1].casefold()
    return any(as_stored in one.record.model_dump_json().casefold() for one in writes)


def _prompts(then: Then, trace: Trace) -> Iterator[str]:
    for agent, words in then.prompted.items():
        if words not in dict(trace.prompts).get(agent, ""):
            yield f"did not prompt {agent} with [{words}]"
    for agent, words in then.never_prompted.items():
        if any(words in text for name, text in trace.prompts if name == agent):
            yield f"must not prompt {agent} with [{words}]"


def _records(then: Then, trace: Trace) -> Iterator[str]:
    for name, expected in then.cards.items():
        if (state := trace.cards.get(name, ("", "not there"))[1]) != expected:
            yield f"expected {name} to be {expected}, and it is {state}"
    if made := [name for name, (kind, _) in trace.cards.items() if kind in then.none]:
        yield f"must not make {_listed(made)}"
    if then.run and trace.run != then.run:
        yield f"expected the run to be {then.run}, and it is {trace.run or 'not there'}"
