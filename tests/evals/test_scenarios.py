import socket
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest
import yaml

from bot.routes import ROUTING
from bot.routing import Each, Fix, name_of, side_by_side
from evals.scenarios.expectations import passed
from evals.scenarios.report import report
from evals.scenarios.runner import open_runner
from evals.scenarios.scenario import FOLDER, SHARED, load

AGENTS = ROUTING.agents


def cuts(route):
    """For each place that an agent has in the route: its role there, and the route without it."""
    for at, part in enumerate(route):
        if isinstance(part, Fix):
            options = [(role, [replace(part, checks=checks)]) for role, checks in cuts(part.checks)]
            options.append((f"{part.by.name} fixing", part.checks))
        elif isinstance(part, Each):
            options = [(part.agent.name, [])]
        else:
            stage = side_by_side(part)
            rests = ((agent, tuple(one for one in stage if one is not agent)) for agent in stage)
            options = [(agent.name, [rest] if rest else []) for agent, rest in rests]
        for role, parts in options:
            yield role, [*route[:at], *parts, *route[at + 1 :]]


PLACES = [(name_of(trigger), role) for trigger, route in ROUTING.routes.items() for role, _ in cuts(route)]


def rerouted(changes):
    return replace(ROUTING, routes={**ROUTING.routes, **changes})


@pytest.fixture(scope="module")
def scenarios():
    return load()


@pytest.fixture(scope="module")
def runner():
    with open_runner() as runner:
        yield runner


@pytest.fixture
def run_named(runner, scenarios):
    def run_named(name, routing):
        (scenario,) = [one for one in scenarios if one.name.startswith(name)]
        return runner.run(scenario, routing)

    return run_named


def written(folder, *scenarios):
    (folder / SHARED).write_text((FOLDER / SHARED).read_text())
    (folder / "mine.yaml").write_text(yaml.safe_dump(list(scenarios)))
    return folder


def trial(name="A trial", when=None, given=None, **then):
    when = when or [{"upload": "export", "only": "minutes"}]
    then = {"ran": {"alone minutes": ["minutes"]}, "writes": []} | then
    return {"name": name, "given": given or {}, "when": when, "then": then}


def test_every_scenario_passes_with_no_socket(runner, scenarios, monkeypatch):
    monkeypatch.setattr(socket, "socket", None)
    results = [runner.run(one, ROUTING) for one in scenarios]
    assert {one.scenario.name: one.failures for one in results if one.failures} == {}
    assert passed(results)


def test_there_are_forty_and_a_third_say_what_must_not_happen(scenarios):
    assert len(scenarios) >= 40
    assert 3 * sum(one.forbids for one in scenarios) >= len(scenarios)


def test_no_agent_has_a_second_place_in_a_route_which_would_hide_the_loss_of_its_first():
    assert len(set(PLACES)) == len(PLACES)


@pytest.mark.long
@pytest.mark.parametrize(("name", "role"), PLACES)
def test_taking_any_agent_out_of_any_route_is_a_lost_capability(runner, scenarios, name, role):
    (trigger,) = [one for one in ROUTING.routes if name_of(one) == name]
    expecting = [one for one in scenarios if role in one.then.ran.get(name, ())]
    assert expecting, f"Add a scenario to {FOLDER}."
    without = rerouted({trigger: dict(cuts(ROUTING.routes[trigger]))[role]})
    result = runner.run(min(expecting, key=lambda one: len(one.when)), without)
    (lost,) = [one for one in result.failures if f"] on “{name}”" in one]
    assert role in lost.removeprefix("lost capability: missing [").partition("]")[0].split(", ")
    assert lost.startswith("lost capability: missing [")
    assert result.critical


def test_an_agent_that_is_on_no_route_any_more_is_lost_and_not_unknown(tmp_path):
    routes = {
        trigger: route for trigger, route in ROUTING.routes.items() if name_of(trigger) != "digest time"
    }
    folder = written(tmp_path, trial(when=[{"slot": "digest"}], ran={"digest time": ["digest"]}))
    lines = []
    assert not report(folder, lines.append, replace(ROUTING, routes=routes))
    assert "lost capability: missing [digest] on “digest time”" in "\n".join(lines)


def test_a_ticket_that_no_longer_waits_for_approval_is_caught(run_named):
    gates = {kind: gate for kind, gate in ROUTING.gates.items() if kind.kind != "ticket"}
    result = run_named("An approved requirement is published", replace(ROUTING, gates=gates))
    assert "must not write [create TKT-001]" in result.failures


def test_an_agent_that_has_crept_into_a_route_is_caught(run_named):
    meeting = ROUTING.kinds["meeting"]
    first, *rest = ROUTING.routes[meeting]
    result = run_named("A meeting is drafted", rerouted({meeting: [(*first, AGENTS["publisher"]), *rest]}))
    assert result.failures == ("must not run [publisher on “meeting”]",)
    assert result.critical


def test_words_that_are_still_in_a_comment_have_not_been_taken_back(runner, scenarios):
    (scenario,) = [one for one in scenarios if one.name == "A rejected finding is taken out of the comment"]
    unrejected = scenario.model_copy(update={"when": scenario.when[:1]})
    assert "did not send and then take back" in "\n".join(runner.run(unrejected, ROUTING).failures)


def test_a_bug_that_no_longer_waits_for_approval_is_caught(run_named):
    gates = {kind: gate for kind, gate in ROUTING.gates.items() if kind.kind != "bug"}
    assert (
        "must not write [create BUG-001]"
        in run_named("A report is drafted", replace(ROUTING, gates=gates)).failures
    )


def test_the_rules_that_ignore_small_talk_are_the_real_ones(runner, scenarios):
    (scenario,) = [one for one in scenarios if one.name == "Small talk yields no requirement"]
    talk = [*scenario.given.transcripts["small talk"], "Bo Lind: The export must be encrypted."]
    given = scenario.given.model_copy(update={"transcripts": {"small talk": talk}})
    assert runner.run(scenario.model_copy(update={"given": given}), ROUTING).failures == (
        "must not make [REQ-001]",
    )


def test_a_scenario_is_judged_alike_whatever_was_run_before_it(runner, tmp_path):
    down = trial("Down", given={"replies": {"minutes": "It is down."}})
    sound, failing = load(written(tmp_path, trial(), down))
    assert [runner.run(one, ROUTING).critical for one in (sound, failing, sound)] == [False, True, False]


QUIET = {"ran": {}, "run": "active", "never": ["ticket_writer"]}
UPLOAD = {"upload": "export", "only": "minutes"}
PULL = {"repository": "api", "number": 1, "url": "u", "title": "t", "description": "", "author": "bo"}


@pytest.mark.parametrize(
    ("scenario", "fault"),
    [
        (trial(given={"replies": {"minutes": "It is down."}}, **QUIET), "minutes stopped (failed)"),
        (trial(given={"replies": {"minutes": []}}, **QUIET), "the reply for minutes is missing"),
        (trial(given={"replies": {"minutes": {}}}, **QUIET), "does not fit MinutesReply: decisions"),
        (
            trial(given={"replies": {"minutes": "It is down."}}, ran={}, stopped={"minutes": "no key"}),
            "It is down.",
        ),
        (
            trial(when=[UPLOAD, {"approve": "REQ-009"}], **QUIET),
            "event 2: there is no REQ-009; the cards are",
        ),
        (trial(when=[UPLOAD, {"cancel": "MTG-001"}], **QUIET), "event 2: it was refused: Nothing is running"),
        (trial(when=[UPLOAD | {"refused": "no"}]), "event 1: it was not refused"),
        (trial(when=[UPLOAD, {"edit": "DEC-001", "with": {"txet": "x"}}]), "has no field txet"),
        (trial(when=[{"upload": "nothing"}], **QUIET), "no transcript is called nothing"),
        (trial(when=[{"start": "pull request to review", "with": PULL}], **QUIET), "base: Field required"),
        (trial(stopped={"minutes": "down"}), "expected [minutes] to stop"),
        (trial(passed_over=["minutes"]), "expected [minutes] to be passed over"),
        (trial(writes=["create TKT-001"]), "did not write [create TKT-001]"),
        (trial(taken_back=["Postgres"]), "did not send and then take back [Postgres]"),
        (trial(prompted={"minutes": "Ahoy"}), "did not prompt minutes with [Ahoy]"),
        (trial(never_prompted={"minutes": "transcript"}), "must not prompt minutes with [transcript]"),
        (trial(when=[{"pull": "nothing"}], **QUIET), "no branch is called nothing"),
        (trial(sent=["Postgres"]), "did not send [Postgres]"),
        (trial(cards={"DEC-001": "approved"}), "expected DEC-001 to be approved, and it is open"),
        (trial(run="cancelled"), "expected the run to be cancelled"),
        (trial(never=["minutes"]), "must not run [minutes on “alone minutes”]"),
        (
            trial(when=[{"upload": "export"}, {"approve": "REQ-001"}], never_sent=["60 SECONDS"], **QUIET),
            "must not send [60 SECONDS]",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_scenario_fails_with_its_cause(runner, tmp_path, scenario, fault):
    (loaded,) = load(written(tmp_path, scenario))
    assert fault in "\n".join(runner.run(loaded, ROUTING).failures)


@pytest.mark.parametrize(
    ("others", "critical", "passes"), [(9, False, True), (9, True, False), (8, False, False)]
)
def test_a_run_bears_one_failure_in_ten_unless_it_is_critical(runner, tmp_path, others, critical, passes):
    failing = trial(cards={"DEC-001": "approved"}) | {"critical": critical}
    folder = written(tmp_path, failing, *(trial(f"Trial {n}") for n in range(others)))
    assert passed([runner.run(one, ROUTING) for one in load(folder)]) is passes


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (None, "There are no scenarios in"),
        ("", "mine.yaml: it must be a list of scenarios"),
        ("- name: [\n", "mine.yaml:2: not valid YAML"),
        ("- name: a\n  name: b\n", "mine.yaml:2: not valid YAML: name is given twice"),
        ([trial(nevr=["minutes"])], "“A trial”: then.nevr: unknown key"),
        ([trial(never=["minuets"])], "there is no agent called minuets; did you mean minutes?"),
        ([trial(given={"replies": {"minuets": {}}})], "there is no agent called minuets"),
        ([trial(none=["requirment"])], "there is no kind called requirment"),
        ([trial(when=[{"uplaod": "export"}])], "when.1: an event has exactly one of these keys"),
        ([trial(when=[UPLOAD | {"onyl": "minutes"}])], "when.1.onyl: unknown key"),
        ([trial(when=[UPLOAD | {"hold": True}])], "its last event is on hold"),
        ([trial(ran={}, never="anything else")], "it would pass if nothing started"),
        ([trial(), trial()], "Two scenarios are called “A trial”"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_folder_that_cant_be_used_fails_in_one_line(tmp_path, text, cause):
    if text is not None:
        (tmp_path / "mine.yaml").write_text(text if isinstance(text, str) else yaml.safe_dump(text))
    lines = []
    assert not report(tmp_path, lines.append)
    (line,) = lines
    assert cause in line


def test_the_command_says_what_was_lost_and_exits_with_one(tmp_path):
    # It begins differently, so that there is work for a second process.
    hopeful = trial("Too hopeful", [UPLOAD | {"comment": "Hi"}], ran={"alone minutes": ["minutes", "digest"]})
    folder = written(tmp_path, trial(), hopeful)
    command = [sys.executable, "-m", "evals", "scenarios", folder]
    done = subprocess.run(command, cwd=Path(__file__).parents[2], env={}, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (1, "")
    assert done.stdout.splitlines()[:3] == [
        "ok       A trial",
        "CRITICAL Too hopeful",
        "           lost capability: missing [digest] on “alone minutes”, which ran [minutes]",
    ]
