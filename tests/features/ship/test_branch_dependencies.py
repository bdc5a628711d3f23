"""A branch that changes its dependencies, with real git, bubblewrap, npm and pip."""

import json
from contextlib import ExitStack
from dataclasses import replace

import pytest

from agents.base import Failure, Unavailable
from agents.records.plan import Step
from agents.repositories.installs import approval_of
from agents.ship.diff_checks import check_diff
from agents.ship.tester import tester
from tests.support import repos
from tests.support.packages import archive, go_sum
from tests.support.ship import dependency_update, plans
from tests.support.ship.dependency_update import CHECK, FILES, manifest
from tests.support.ship.jobs import branches, write
from tests.support.ship.model import ScriptedModel, ship_engine
from tests.support.ship.partial_run import partial_run
from tests.support.standins import sites
from tests.support.standins.npm_registry import serving
from tests.support.tools import need

FIRST = "implementer task 1"


@pytest.fixture
def registry(monkeypatch):
    need("npm", "npm")
    with serving(monkeypatch) as served:
        yield served


@pytest.fixture
def planned(settings, claude, tmp_path, registry):
    """A run whose plan raises `dep`, at the plan's gate, and its scripted model."""
    claude.answer = ship_model = ScriptedModel()
    ship_model.will("planner", dependency_update.PLAN)
    folder = repos.make_repo(tmp_path / "app", FILES | {"package-lock.json": dependency_update.lock()})
    with ExitStack() as stack:
        yield stack.enter_context(ship_engine(settings, folder))(), ship_model


def as_planned(folder, files, change, **how):
    """A branch with this change, whose plan spelled it out."""
    run = partial_run(folder, files, paths=change, **how)
    plan = run.records[0]
    steps = tuple(Step(text="Write it.", path=path, code=text) for path, text in change.items())
    run.records[0] = plan.model_copy(update={"tasks": (plan.tasks[0].model_copy(update={"steps": steps}),)})
    return run.commit(change)


def test_a_raised_dependency_that_breaks_a_test_fails_while_the_base_keeps_its_own(tmp_path, registry):
    result = as_planned(tmp_path, FILES, {"package.json": manifest(dep="2.0.0")}).run(tester)
    assert (result.summary, result.installed) == ("Failed: node --test failed on version.", ("package.json",))


def test_a_change_that_nobody_approved_is_neither_installed_nor_passed(tmp_path, registry):
    run = partial_run(tmp_path, FILES, paths=["package.json"]).commit({"package.json": manifest(dep="2.0.0")})
    result = run.run(tester)
    assert result.summary == "Not tested: nobody has approved installing the changes to package.json."
    assert result.warnings
    assert not any("2.0.0" in path for path in registry.asked)


def test_a_planned_change_is_on_the_card_and_ships_with_its_lock_and_no_click(planned, tmp_path, registry):
    run, ship_model = planned
    facts = dict(run.card("PLAN-001").card.facts)
    assert (facts["Installs dependencies from"], registry.asked) == ('package.json: "dep":"2.0.0"', [])
    assert "Changes test or CI configuration" not in facts
    ship_model.will("implementer", dependency_update.RED, dependency_update.green())
    run.decide("PLAN-001", "approved")
    assert run.card("TST-001").record.state == "passed"
    assert "New tests: the base commit fails them, as it should." in run.card("PR-001").record.checked
    (branch,) = branches(tmp_path / "app")
    lock = json.loads(repos.git(tmp_path / "app", "show", f"{branch}:package-lock.json"))
    assert (
        lock["packages"]["node_modules/dep"]["resolved"] == "https://registry.npmjs.org/dep/-/dep-2.0.0.tgz"
    )


@pytest.mark.long
def test_a_second_task_updates_the_lock_again(settings, claude, tmp_path, registry):
    claude.answer = ship_model = ScriptedModel()
    steps = [plans.writes("package.json", '"extra": "1.0.0"')]
    second = plans.task(title="Add extra", files=plans.files(modify=["package.json"]), steps=steps)
    ship_model.will("planner", [("submit_plan", plans.plan(dependency_update.TASK, second))])
    adds = [
        write("package.json", manifest(dep="2.0.0", extra="1.0.0")),
        ("finish", {"files": ["package.json"]}),
    ]
    ship_model.will("implementer", dependency_update.RED, dependency_update.green(), adds)
    folder = repos.make_repo(tmp_path / "app", FILES | {"package-lock.json": dependency_update.lock()})
    with ship_engine(settings, folder) as ship:
        ship().decide("PLAN-001", "approved")
    (branch,) = branches(folder)
    packages = json.loads(repos.git(folder, "show", f"{branch}:package-lock.json"))["packages"]
    assert [packages[f"node_modules/{name}"]["version"] for name in ("dep", "extra")] == ["2.0.0", "1.0.0"]


@pytest.mark.long
def test_a_package_that_the_plan_did_not_name_waits_for_approval_of_exactly_that(planned, registry):
    run, ship_model = planned
    ship_model.will("implementer", dependency_update.RED, dependency_update.green(extra="1.0.0"))
    run.decide("PLAN-001", "approved")
    first = run.step(FIRST)
    assert (first.state, '+    "extra": "1.0.0"' in first.says) == ("asking", True)

    ship_model.will("implementer", dependency_update.RED, dependency_update.green(extra="2.0.0"))
    run.again(FIRST, "No, install the newer one.")
    second = run.step(FIRST)
    assert (second.state, '+    "extra": "2.0.0"' in second.says) == ("asking", True)

    ship_model.will("implementer", dependency_update.RED, dependency_update.green(extra="2.0.0"))
    run.again(FIRST, approval_of(first.says))
    assert run.step(FIRST).says == second.says
    assert not any("extra" in path for path in registry.asked)

    turns = len(ship_model.requests["implementer"])
    run.again(FIRST, approval_of(second.says))
    assert (run.card("TST-001").record.state, len(ship_model.requests["implementer"])) == (
        "passed",
        turns,
    )
    assert [path for path in registry.asked if "extra-" in path] == ["/extra/-/extra-2.0.0.tgz"]


@pytest.mark.long
def test_the_models_own_command_asks_nobody_and_hears_what_was_not_installed(planned, registry):
    run, ship_model = planned
    tries = [
        call
        for text in ("{", manifest(dep="1.0.0", extra="1.0.0"))
        for call in (("write_file", {"path": "package.json", "text": text}), ("run", {"command": "true"}))
    ]
    ship_model.will("implementer", dependency_update.RED, tries, dependency_update.green())
    run.decide("PLAN-001", "approved")
    told = " ".join(result.text for result in ship_model.results("implementer"))
    assert ("package.json is not valid" in told, "the plan did not name" in told) == (True, True)
    assert run.card("TST-001").record.state == "passed"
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


@pytest.fixture
def go_proxy(tmp_path, monkeypatch):
    """It has `one`, and `two`, which imports `one`. Gives the files of each."""
    need("go", "golang-go")
    modules = {
        "one": {"go.mod": "module example.com/one\ngo 1.19\n", "one.go": "package one\n"},
        "two": {
            "go.mod": "module example.com/two\ngo 1.19\nrequire example.com/one v1.0.0\n",
            "two.go": 'package two\n\nimport _ "example.com/one"\n',
        },
    }
    with sites.serving(sites.Site()) as site:
        for name, files in modules.items():
            module, zipped = f"example.com/{name}", tmp_path / f"{name}.zip"
            archive(zipped, {f"{module}@v1.0.0/{path}": text for path, text in files.items()})
            site.pages[f"/{module}/@v/v1.0.0.zip"] = zipped.read_bytes()
            site.pages[f"/{module}/@v/v1.0.0.mod"] = files["go.mod"].encode()
            site.pages[f"/{module}/@v/v1.0.0.info"] = b'{"Version": "v1.0.0"}'
        monkeypatch.setenv("GOPROXY", site.url)
        monkeypatch.setenv("GOSUMDB", "off")
        yield modules


@pytest.mark.long
@pytest.mark.parametrize(("name", "clicks"), [("one", 0), ("two", 1)])
def test_go_downloads_a_planned_module_and_asks_only_about_those_that_it_adds(
    settings, claude, tmp_path, go_proxy, name, clicks
):
    module = f"example.com/{name}"
    required, uses = f"require {module} v1.0.0\n", f'package calc\n\nimport _ "{module}"\n'
    sums = plans.runs("pass", "GOSUMDB=off go vet -mod=mod ./...") | {"path": "go.sum"}
    steps = [plans.writes("go.mod", required), plans.writes("one.go", uses), sums]
    named = plans.files(modify=["go.mod"], create=["one.go", "go.sum"])
    claude.answer = ship_model = ScriptedModel()
    ship_model.will(
        "planner", [("submit_plan", plans.plan(plans.task(files=named, steps=steps, untested="No.")))]
    )
    edits = [write("go.mod", f"{repos.GO['go.mod']}\n{required}"), write("one.go", uses)]
    ship_model.will(
        "implementer",
        [*edits, ("run_step", {"step": 3}), ("finish", {"files": ["go.mod", "go.sum", "one.go"]})],
    )
    with ship_engine(settings, repos.make_repo(tmp_path / "app", repos.GO)) as ship:
        run = ship()
        run.decide("PLAN-001", "approved")
        if clicks:
            asked = run.step(FIRST).says
            assert "example.com/one v1.0.0 // indirect" in asked
            run.again(FIRST, approval_of(asked))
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
    "path", ["uv.lock", pytest.param("backend/requirements.txt", marks=pytest.mark.long)]
)
def test_a_manifest_that_set_up_does_not_read_is_never_passed(tmp_path, path):
    files = plans.FILES | {path: "# old\n"}
    result = as_planned(tmp_path, files, {path: "# new\n"}, checks=[plans.UNITTEST]).run(tester)
    assert result.summary == f"Not tested: set-up does not read {path}, so the tests ran without that change."
    assert (result.blocks, len(result.warnings)) == (False, 1)
