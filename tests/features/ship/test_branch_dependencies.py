"""A branch that changes its dependencies, with real git, bubblewrap, npm and pip."""

import json
import shlex
from dataclasses import replace

import pytest

from agents.base import Failure, Unavailable
from agents.records.plan import Rehearsal
from agents.repositories.installs import approval_of, fingerprint
from agents.ship.diff_checks import check_diff
from agents.ship.tester import tester
from tests.support import repos
from tests.support.packages import archive, go_sum
from tests.support.ship import dependency_update, plans
from tests.support.ship.dependency_update import CHECK, FILES, manifest
from tests.support.ship.jobs import branches, write
from tests.support.ship.model import ScriptedModel, ship_engine
from tests.support.ship.partial_run import partial_run
from tests.support.standins.npm_registry import serving
from tests.support.tools import need

FIRST = "implementer task 1"


@pytest.fixture
def registry(monkeypatch):
    need("npm", "npm")
    with serving(monkeypatch) as served:
        yield served


@pytest.fixture
def planning(settings, claude, tmp_path, registry):
    """Gives a run whose planner has handed in a plan that raises `dep`, and its scripted model."""
    claude.answer = ship_model = ScriptedModel()
    folder = repos.make_repo(tmp_path / "app", FILES | {"package-lock.json": dependency_update.lock()})
    with ship_engine(settings, folder) as ship:

        def plan(*turns):
            ship_model.will("planner", *turns or [dependency_update.plan()])
            return ship(), ship_model

        yield plan


def install(run, step="planner"):
    run.again(step, approval_of(run.step(step).says))


def as_planned(folder, files, change, **how):
    """A branch with this change, which a person has allowed to be installed."""
    run = partial_run(folder, files, paths=change, **how).commit(change)
    allowed = tuple(map(fingerprint, run.branch.dependencies.files))
    run.records[0] = run.records[0].model_copy(update={"rehearsal": Rehearsal(allowed=allowed)})
    return run


def test_a_raised_dependency_that_breaks_a_test_fails_while_the_base_keeps_its_own(tmp_path, registry):
    result = as_planned(tmp_path, FILES, {"package.json": manifest(dep="2.0.0")}).run(tester)
    assert (result.summary, result.installed) == ("Failed: node --test failed on version.", ("package.json",))


def test_a_change_that_nobody_approved_is_neither_installed_nor_passed(tmp_path, registry):
    run = partial_run(tmp_path, FILES, paths=["package.json"]).commit({"package.json": manifest(dep="2.0.0")})
    result = run.run(tester)
    assert result.summary == "Not tested: nobody has approved installing the changes to package.json."
    assert result.warnings
    assert not any("2.0.0" in path for path in registry.asked)


def test_a_plans_dependency_waits_for_one_click_and_ships_with_its_lock(planning, tmp_path, registry):
    run, ship_model = planning()
    assert (run.steps["planner"], '+    "dep": "2.0.0"' in run.step("planner").says) == ("asking", True)
    assert not any("2.0.0" in path for path in registry.asked)
    install(run)
    facts = dict(run.card("PLAN-001").card.facts)
    assert facts["Installs dependencies from"] == 'package.json: "dep":"2.0.0"'
    assert facts["Files"] == "dep.test.js, package-lock.json, package.json"
    assert "Changes test or CI configuration" not in facts
    run.decide("PLAN-001", "approved")
    assert (len(ship_model.requests["planner"]), ship_model.requests["implementer"]) == (1, [])
    assert run.card("TST-001").record.state == "passed"
    assert "New tests: the base commit fails them, as it should." in run.card("PR-001").record.checked
    (branch,) = branches(tmp_path / "app")
    lock = json.loads(repos.git(tmp_path / "app", "show", f"{branch}:package-lock.json"))
    assert (
        lock["packages"]["node_modules/dep"]["resolved"] == "https://registry.npmjs.org/dep/-/dep-2.0.0.tgz"
    )


@pytest.mark.long
def test_a_second_task_updates_the_lock_again(planning, tmp_path):
    adds = plans.writes("package.json", '"dep": "2.0.0",\n    "extra": "1.0.0"', old='"dep": "2.0.0"')
    second, folder = plans.task(title="Add extra", steps=[adds]), tmp_path / "app"
    run, _ = planning([("submit_plan", plans.plan(dependency_update.task(), second))])
    install(run)
    install(run)
    run.decide("PLAN-001", "approved")
    (branch,) = branches(folder)
    packages = json.loads(repos.git(folder, "show", f"{branch}:package-lock.json"))["packages"]
    assert [packages[f"node_modules/{name}"]["version"] for name in ("dep", "extra")] == ["2.0.0", "1.0.0"]


@pytest.mark.long
def test_only_the_very_package_that_was_shown_is_installed(planning, registry):
    run, ship_model = planning(*(dependency_update.plan(extra=one) for one in ("1.0.0", "2.0.0", "2.0.0")))
    first = run.step("planner")
    assert (first.state, '+    "extra": "1.0.0"' in first.says) == ("asking", True)

    run.again("planner", "No, install the newer one.")
    second = run.step("planner")
    assert (second.state, '+    "extra": "2.0.0"' in second.says) == ("asking", True)

    run.again("planner", approval_of(first.says))
    assert run.step("planner").says == second.says
    assert not any("extra" in path for path in registry.asked)

    install(run)
    assert (run.steps["planner"], len(ship_model.requests["planner"])) == ("done", 3)
    assert [path for path in registry.asked if "extra-" in path] == ["/extra/-/extra-2.0.0.tgz"]


@pytest.mark.long
def test_a_fix_that_adds_a_package_waits_for_a_click_too(planning, registry):
    run, ship_model = planning()
    install(run)
    finding = {
        "path": "package.json",
        "line": 7,
        "text": "It needs extra.",
        "severity": "blocker",
        "confidence": 1,
    }
    ship_model.will("reviewer", [("submit_review", {"findings": [finding], "summary": "One is missing."})])
    adds = write("package.json", manifest(dep="2.0.0", extra="1.0.0"))
    ship_model.will("implementer", [adds, ("finish", {"files": ["package.json"]})])
    run.decide("PLAN-001", "approved")
    assert not any("extra" in path for path in registry.asked)
    install(run, "implementer after reviewer round 1")
    assert (run.card("TST-001").record.state, len(ship_model.requests["implementer"])) == ("passed", 1)


@pytest.mark.long
def test_the_models_own_command_asks_nobody_and_hears_what_was_not_installed(planning, registry):
    texts = ("{", manifest(dep="1.0.0", extra="1.0.0"))
    lines = (line for text in texts for line in (f"echo {shlex.quote(text)} >package.json", "true"))
    tries = [("run", {"command": line}) for line in lines]
    run, ship_model = planning(tries, [("submit_plan", plans.plan(plans.document("NOTES.md")))])
    told = " ".join(result.text for result in ship_model.results("planner"))
    assert ("package.json is not valid" in told, "asked to approve" in told) == (True, True)
    assert run.steps["planner"] == "done"
    assert not any("extra" in path for path in registry.asked)


@pytest.mark.long
def test_a_stale_lock_does_not_hold_the_old_version_and_is_a_warning(tmp_path, registry):
    lock = {"package-lock.json": dependency_update.lock()}
    change = {"package.json": manifest(dep="2.0.0"), "dep.test.js": CHECK.format("2.0.0")}
    result = as_planned(tmp_path, FILES | lock, change).run(tester)
    (warning,) = result.warnings
    assert (result.state, warning.startswith("package-lock.json was not updated")) == ("passed", True)


@pytest.mark.long
def test_a_workspaces_manifest_is_installed_and_no_other_code_of_the_branch_runs_at_set_up(
    tmp_path, registry
):
    scripts = {"test": "node --test", "postinstall": "node -e \"require('./' + 'hook')\""}
    files = {
        "package.json": json.dumps({"workspaces": ["packages/*"], "scripts": scripts}),
        "hook.js": "",
        "packages/a/package.json": manifest(dep="1.0.0"),
        "packages/a/dep.test.js": CHECK.format("1.0.0"),
    }
    change = {"packages/a/package.json": manifest(dep="2.0.0"), "hook.js": "process.exit(9);\n"}
    assert as_planned(tmp_path, files, change).run(tester).summary == "Failed: node --test failed on version."


@pytest.mark.long
@pytest.mark.parametrize(
    ("verb", "lock"), [("install", {}), ("ci", {"package-lock.json": dependency_update.lock()})]
)
def test_configured_set_up_installs_a_manifest_below_the_root(tmp_path, registry, verb, lock):
    files = {f"web/{path}": text for path, text in (FILES | lock).items()}
    run = as_planned(tmp_path, files, {"web/package.json": manifest(dep="2.0.0")})
    setup = [f"cd web && npm {verb} --no-audit"]
    home = repos.repository(
        tmp_path / "app", tmp_path / "home", setup=setup, checks=["cd web && node --test"]
    )
    assert replace(run, home=home).run(tester).summary.endswith("node --test failed on version.")


@pytest.mark.long
def test_pip_installs_a_pin_from_an_included_list_and_a_new_test_dependency(tmp_path, monkeypatch):
    for name, version in (("dep", 1), ("dep", 2), ("helper", 1), ("pytest", 1)):
        about = f"{name}-{version}.dist-info"
        files = {
            f"{about}/METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n",
            f"{about}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
            f"{about}/RECORD": "",
            f"{name}.py": f"VERSION = {version}\n",
        }
        archive(tmp_path / f"wheels/{name}-{version}-py3-none-any.whl", files)
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(tmp_path / "wheels"))
    test = (
        "import unittest, {0}\nclass T(unittest.TestCase):\n    def test_{0}(self): assert {0}.VERSION == 1\n"
    )
    files = {
        "requirements.txt": "-r pins/all.txt\n",
        "pins/all.txt": "dep==1\n",
        "test_dep.py": test.format("dep"),
    }
    checks = ["python -m unittest"]

    raised = as_planned(tmp_path / "raised", files, {"pins/all.txt": "dep==2\n"}, checks=checks)
    assert "failed on test_dep" in raised.run(tester).summary

    change = {"requirements-dev.txt": "helper\n", "test_helper.py": test.format("helper")}
    added = as_planned(tmp_path / "added", files, change, checks=checks)
    assert added.run(tester).state == "passed"
    assert not any(check.found for check in check_diff(added.branch, added.branch.diff()))


@pytest.mark.long
@pytest.mark.parametrize("name", ["one", "two"])
def test_go_downloads_an_allowed_module_with_those_that_it_needs(settings, claude, tmp_path, go_proxy, name):
    module = f"example.com/{name}"
    required, uses = f"require {module} v1.0.0\n", f'package calc\n\nimport _ "{module}"\n'
    steps = [
        plans.writes("go.mod", required),
        plans.writes("one.go", uses),
        plans.runs("pass", "go vet ./..."),
    ]
    claude.answer = ship_model = ScriptedModel()
    ship_model.will("planner", [("submit_plan", plans.plan(plans.task(steps=steps, untested="No.")))])
    with ship_engine(settings, repos.make_repo(tmp_path / "app", repos.GO)) as ship:
        run = ship()
        install(run)
        assert ship_model.refusals("planner") == []
        run.decide("PLAN-001", "approved")
        assert run.step(FIRST).state == "done", run.step(FIRST).says
        assert run.card("TST-001").record.state == "passed"
        assert go_sum(go_proxy[name], f"{module}@v1.0.0/") in run.card("COM-001").record.change.patch


@pytest.mark.long
def test_an_index_that_is_down_is_no_verdict_and_a_version_that_is_missing_is_no_outage(tmp_path, registry):
    files = FILES | {".npmrc": "fetch-retries=0\n"}
    run = as_planned(tmp_path, files, {"package.json": manifest(dep="2.0.0")})
    registry.down = True
    with pytest.raises(Unavailable):
        run.run(tester)
    registry.down = False
    assert run.run(tester).state == "failed"
    with pytest.raises(Failure, match="No matching version") as raised:
        as_planned(tmp_path / "other", FILES, {"package.json": manifest(dep="9.0.0")}).run(tester)
    assert not isinstance(raised.value, Unavailable)


@pytest.mark.parametrize(
    "path", ["pdm.lock", pytest.param("backend/requirements.txt", marks=pytest.mark.long)]
)
def test_a_manifest_that_set_up_does_not_read_is_never_passed(tmp_path, path):
    files = plans.FILES | {path: "# old\n"}
    result = as_planned(tmp_path, files, {path: "# new\n"}, checks=[plans.UNITTEST]).run(tester)
    assert result.summary == f"Not tested: set-up does not read {path}, so the tests ran without that change."
    assert (result.blocks, len(result.warnings)) == (False, 1)
