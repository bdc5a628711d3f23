"""A repository whose tests don't run: its recipe is proven, approved and kept, or the thread says why not."""

import json
from dataclasses import replace
from functools import partial

import pytest

from agents.records.task import Task
from agents.ship.clarifier import clarifier
from agents.ship.planner import planner
from agents.ship.recipe_writer import WITHOUT_TESTS
from bot.engine import control
from bot.features.ship.tasks import task_from
from bot.integrations.project import Integrations
from bot.routes import ROUTING
from bot.settings import Config
from bot.store.tables import RunRow
from tests.support import repos
from tests.support.command import countersign
from tests.support.runs import Driver
from tests.support.ship import jobs, plans
from tests.support.ship.jobs import subjects
from tests.support.ship.model import ScriptedModel, ship_engine
from tests.support.ship.plans import UNITTEST
from tests.support.ship.recipes import NEEDS_A_REGION, recipe
from tests.support.tools import need

UNCLEAR = {"understood": "Invoices get a total.", "question": "Before tax, or after?"}
WAITING = {"base_checker": "done", "recipe_writer": "done"}
STOPPED = {"base_checker": "done", "recipe_writer": "failed"}


@pytest.fixture
def model(claude):
    """Its clarifier always asks, so that a test which is not about the plan makes none."""
    need("bwrap", "bubblewrap")
    claude.answer = model = ScriptedModel()
    model.will("clarifier", *[UNCLEAR] * 5)
    return model


@pytest.fixture
def folder(tmp_path):
    return repos.make_repo(tmp_path / "app", NEEDS_A_REGION)


@pytest.fixture
def ship(settings, model, folder):
    with ship_engine(settings, folder) as ship:
        yield ship


def approved(ship, model):
    model.will("recipe_writer", recipe())
    run = ship("Add a total.")
    run.decide("RCP-001", "approved")
    return run


def asked(model):
    return {agent for agent, requests in model.requests.items() if requests}


@pytest.mark.long
def test_a_recipe_is_shown_whole_and_its_approval_lets_the_change_be_tested(ship, model, folder):
    trial = {"setup": None, "services": None, "env": ["REGION=eu"], "command": "echo in $REGION"}
    model.will("recipe_writer", [("try_command", trial)], recipe(setup=["echo made > made.txt"]))
    run = ship("Add a total for Zanzibar.", go=False)
    control.reply(run.engine, run.id, "1.0", "Zanzibar is urgent.", "ana")
    assert "⬜ Clarify" in run.drawn and "Test set-up" not in run.drawn
    run.drain()
    assert (run.steps, asked(model)) == (WAITING, {"recipe_writer"})
    assert "✅ Test set-up" in run.drawn
    assert "in eu" in model.results("recipe_writer")[0].text
    assert "Zanzibar" not in str([request.body for request in model.requests["recipe_writer"]])
    card = run.card("RCP-001").card
    assert card.text.endswith("1 test ran and passed.")
    assert {"echo made > made.txt", "REGION=eu", UNITTEST} <= set(card.code.splitlines())

    run.decide("RCP-001", "approved")
    run.again("clarifier", "After.")
    assert "without them" not in model.requests["planner"][0].user
    run.decide("PLAN-001", "approved")
    assert run.only("test result").record.state == "passed"
    assert subjects(folder) == ["feat(invoice): add a total"]


@pytest.mark.long
def test_what_proves_nothing_or_could_not_be_shown_goes_back_to_the_model(ship, model):
    refused = {
        "no sign that any test ran": recipe(env=[]),
        "No test runner reported": recipe(checks=["true"]),
        "when the repository's code is deleted": recipe(checks=["echo 5 passed in 0.1s"]),
        "not on an installed copy": recipe(
            setup=["mkdir copy && cp *.py copy"], checks=[f"cd copy && {UNITTEST}"]
        ),
        "changed files that git tracks: invoice.py": recipe(checks=[f"echo >> invoice.py; {UNITTEST}"]),
        "one line of printable": recipe(checks=[f"{UNITTEST}\r# harmless"]),
        "must fit in": recipe(checks=[f"{UNITTEST} # {'long ' * 500}"]),
        "PATH is the sandbox's own": recipe(env=["PATH=/tmp"]),
    }
    model.will("recipe_writer", *refused.values())
    run = ship()
    for words, refusal in zip(refused, model.refusals("recipe_writer"), strict=True):
        assert words in refusal
    assert (run.steps, run.of_kind("recipe")) == (STOPPED, [])


def test_it_is_kept_through_a_restart_and_forgetting_until_it_is_withdrawn(settings, model, folder):
    with ship_engine(settings, folder) as ship:
        (first := approved(ship, model)).forget()
    with ship_engine(settings, folder) as ship:
        later = ship("Add a discount.")
        card = later.only("base check").card
        assert (card.text, card.labels[-1]) == ("1 test ran, and passed.", "with RCP-001")
        assert later.steps["recipe_writer"] == "idle"

        Driver(later.engine, first.id).decide("RCP-001", "rejected")
        assert ship("Add a fee.").steps == STOPPED


def test_it_serves_only_its_project_and_repository_and_the_configuration_wins(ship, model, folder, settings):
    engine = approved(ship, model).engine

    def run(line, channels=("C1",), **source):
        repositories = {"renamed": {"path": folder, **source}}
        config = Config.model_validate(
            {"projects": {"p": {"channels": channels, "repositories": repositories}}}
        )
        repository = Integrations(settings, config.projects["p"], engine.database).repository("renamed")
        base = repository.latest()
        with repository.checkout(base, base.commit) as checkout:
            return checkout.run(line).output.strip(), [one.line for one in repository.checks(base)]

    assert run("echo $REGION", ("C2", "C1")) == ("eu", [UNITTEST])
    assert run("echo $REGION", checks=["make suite"]) == ("eu", ["make suite"])
    assert run("echo $REGION", env={"REGION": "us"}) == ("us", [UNITTEST])
    assert run("echo $REGION", ("C2",))[0] == ""
    assert run("echo $REGION", path=repos.make_repo(folder.parent / "other", NEEDS_A_REGION))[0] == ""


@pytest.mark.long
def test_one_that_stops_working_leads_to_another(ship, model, folder):
    first = approved(ship, model)
    repos.commit(folder, {"invoice.py": NEEDS_A_REGION["invoice.py"].replace('"REGION"', '"ZONE"')})
    model.will("recipe_writer", recipe(env=["ZONE=eu"]))
    first.again("base_checker")
    assert "REGION=eu" in model.requests["recipe_writer"][-1].user
    assert first.steps == WAITING
    assert first.card("RCP-002").card.text.endswith("It replaces RCP-001, which has stopped working.")
    first.decide("RCP-002", "approved")
    assert ship("Add a fee.").only("base check").record.recipe == "RCP-002"


@pytest.mark.long
def test_a_withdrawal_holds_the_task_until_another_is_approved(ship, model):
    run = approved(ship, model)
    run.decide("RCP-001", "rejected")
    run.again("clarifier", "After.")
    assert "planner" not in run.steps and WITHOUT_TESTS in run.drawn
    model.will("recipe_writer", recipe(env=["REGION=us"]))
    run.again("recipe_writer")
    run.decide("RCP-001", "rejected")
    assert (run.steps, run.card("RCP-001").row.state) == (WAITING, "rejected")
    run.decide("RCP-001", "reopened")
    run.decide("RCP-001", "approved")
    assert run.steps["planner"] == "done"


def test_a_rejection_plans_nothing_and_retry_must_bring_another(ship, model):
    model.will("recipe_writer", recipe(), recipe(), recipe(env=["REGION=us"]))
    run = ship()
    run.decide("RCP-001", "rejected")
    assert (run.steps, asked(model)) == (WAITING, {"recipe_writer"})
    assert all(words in run.drawn for words in ("countersign.toml", "KeyError", "Retry", WITHOUT_TESTS))
    run.again("recipe_writer")
    assert "has rejected this very recipe" in model.refusals("recipe_writer")[0]
    assert "REGION=us" in run.card("RCP-001").card.code
    assert (run.card("RCP-001").row.state, WITHOUT_TESTS in run.drawn) == ("open", False)


@pytest.mark.long
def test_with_no_recipe_the_thread_has_the_cause_and_retry_sees_a_mended_repository(ship, model, folder):
    model.will("recipe_writer", [("give_up", {"cause": "It needs a mainframe."})])
    run = ship()
    assert run.steps == STOPPED
    assert all(words in run.drawn for words in ("mainframe", "countersign.toml", "Retry", WITHOUT_TESTS))
    mended = repos.commit(folder, plans.FILES)
    run.again("recipe_writer")
    run.again("clarifier", "After.")
    assert (run.only("plan").record.base.commit, len(model.requests["recipe_writer"])) == (mended, 1)


@pytest.mark.long
def test_the_search_pauses_after_a_few_turns(ship, model):
    model.will("recipe_writer", *([("read_file", {"path": "invoice.py", "last": n})] for n in range(1, 20)))
    run = ship()
    assert (run.steps["recipe_writer"], len(model.requests["recipe_writer"])) == ("held", 15)
    assert all(words in run.drawn for words in ("countersign.toml", "Continue", WITHOUT_TESTS))


@pytest.mark.long
@pytest.mark.parametrize("source", [{"setup": ["false"]}, {"checks": ["no-such-runner"]}])
def test_a_fault_in_the_configuration_costs_nothing_and_can_be_shipped_past(settings, model, folder, source):
    steps = [plans.writes("invoice.py", plans.TOTAL)]
    model.will("planner", [("submit_plan", plans.plan(plans.task(steps=steps, untested="No test runs.")))])
    with ship_engine(settings, folder, source) as ship:
        run = ship()
        assert (run.steps, asked(model)) == (STOPPED, set())
        assert next(iter(source.values()))[0] in run.step("recipe_writer").says
        run.again("recipe_writer", WITHOUT_TESTS)
        run.again("clarifier", "After.")
        assert "chosen to go on without them" in model.requests["planner"][0].user
        assert "you are asked before it is pushed" in run.drawn and "written and tested" not in run.drawn
        run.decide("PLAN-001", "approved")
        pull = run.only("pull request")
        assert (pull.row.gate, pull.row.state) == (True, "open")
        assert "recipe_writer" not in asked(model)


@pytest.mark.long
@pytest.mark.parametrize("waiting", ["clarifier", "planner"])
def test_a_task_that_began_with_no_base_check_goes_on(ship, model, waiting):
    steps = [plans.writes("invoice.py", plans.TOTAL)]
    model.will(
        "planner", *[[("submit_plan", plans.plan(plans.task(steps=steps, untested="None runs.")))]] * 2
    )
    engine = ship("Borrow the engine.", go=False).engine
    earlier = replace(ROUTING, routes={**ROUTING.routes, Task: [clarifier, planner]})
    row, task = RunRow(channel="C1", started_by="ana"), task_from(engine, "C1", "Add a total.")
    run = Driver(replace(engine, routing=earlier), control.start(replace(engine, routing=earlier), row, task))
    if waiting == "planner":
        run.again("clarifier", "After.")
    run.engine = engine
    run.again(waiting, "Before.")
    if run.steps["recipe_writer"] == "failed":
        assert waiting == "clarifier"
        run.again("recipe_writer", WITHOUT_TESTS)
    if run.steps["clarifier"] == "asking":
        run.again("clarifier", "Before.")
    assert set(run.steps.values()) <= {"done", "idle"}
    assert run.only("plan").row.state == "open"


@pytest.mark.long
def test_in_slack_and_then_in_a_terminal(slack, start, settings, model, folder, tmp_path):
    model.will("recipe_writer", recipe(), recipe())
    start(config=jobs.configured(slack, {"path": folder}))
    refused = jobs.ship(slack, "Add a total.")
    refused.click(slack.ana, "Reject", "Why it is needed")
    jobs.status(refused, "RCP-001 was rejected, and the tests can't run")
    refused.click(slack.ana, WITHOUT_TESTS, "Nothing is planned yet")
    refused.says("Before tax, or after?")
    thread = jobs.ship(slack, "Add a fee.")
    thread.click(slack.ana, "Approve", "Why it is needed")
    thread.says("Before tax, or after?")

    def check_repo():
        done = countersign(tmp_path, "check-repo", folder, "--json", COUNTERSIGN_HOME=str(settings.home))
        return json.loads(done.stdout)["verdict"]

    assert check_repo() == "could not run"
    project = f'[projects.a]\nchannels = ["{slack.channel.id}"]\nrepositories.app.path = "{folder}"\n'
    (tmp_path / "countersign.toml").write_text(project)
    assert check_repo() == "passed"
    key = {"ANTHROPIC_API_KEY": "sk-ant-dummy", "ANTHROPIC_BASE_URL": settings.anthropic_base_url}
    left = countersign(
        tmp_path, "ship", "Add tax.", "--repo", folder, COUNTERSIGN_HOME=str(settings.home), **key
    )
    assert "with RCP-002" in left.stdout


@pytest.mark.long
def test_a_terminal_asks_for_its_own_recipe_and_keeps_it(claude, model, folder, tmp_path):
    key = {"ANTHROPIC_API_KEY": "sk-ant-dummy", "ANTHROPIC_BASE_URL": claude.url}
    ship = partial(countersign, tmp_path, "ship", "--repo", folder, **key)
    assert "planned without tests" in ship("Add a total.", stdin="plan without tests\n").stdout
    model.will("recipe_writer", recipe(), recipe())
    assert "countersign.toml" in ship("Add a fee.", stdin="n\n").stdout
    assert "Before tax, or after?" in ship("Add tax.", stdin="y\n").stdout
    assert countersign(tmp_path, "check-repo", folder).returncode == 0
