"""Bringing a pushed branch up to date with its base, on the real engine, git and sandbox."""

import json
import shutil
from dataclasses import dataclass

import pytest

from agents.repositories.installs import approval_of
from bot.engine.run import Refused
from bot.features.ship import runs
from bot.features.ship.polling import poll_shipped
from bot.features.ship.tasks import task_from
from bot.features.ship.updates import poll_local_branches
from bot.store.tables import RunRow
from tests.support import repos
from tests.support.runs import Driver
from tests.support.ship import dependency_update
from tests.support.ship.implementer import finish
from tests.support.ship.jobs import approve_plan, status, write
from tests.support.ship.jobs import ship as ship_in_slack
from tests.support.ship.model import ScriptedModel
from tests.support.ship.plans import FILES, TEST_TOTAL, TOTAL, UNITTEST
from tests.support.standins.github import GitHubStandIn
from tests.support.standins.npm_registry import serving
from tests.support.tools import need

INVOICE = FILES["invoice.py"]
AVERAGE = "\n\ndef average(prices):\n    return sum(prices) / len(prices)\n"
CONFLICTING = {"invoice.py": INVOICE + AVERAGE}
RESOLVE = [
    write("invoice.py", INVOICE + AVERAGE + TOTAL),
    finish("invoice.py", note="Kept *both* for @dana."),
]


@dataclass
class Shipped:
    """A run whose branch has been pushed, and a clone in which people work."""

    run: Driver
    model: ScriptedModel
    clone: object
    remote: object
    hub: GitHubStandIn | None
    restart: object

    @property
    def branch(self):
        return self.run.subject.branch

    @property
    def calls(self):
        return {agent: len(requests) for agent, requests in self.model.requests.items()}

    def git(self, *arguments):
        return repos.git(self.remote, *arguments)

    def someone_pushes(self, files, to="trunk"):
        repos.git(self.clone, "fetch", "--quiet", self.remote, to)
        repos.git(self.clone, "checkout", "--quiet", "--detach", "FETCH_HEAD")
        commit = repos.commit(self.clone, files)
        repos.git(self.clone, "push", "--quiet", self.remote, f"HEAD:refs/heads/{to}")
        return commit

    def poll(self):
        poll_shipped(self.run.engine)
        poll_local_branches(self.run.engine)
        return [view for view in self.run.of_kind("moved base") if view.row.state == "open"]

    def update(self):
        (offer,) = self.poll()
        self.run.decide(offer.row.name, "approved")

    def markers_pushed(self):
        return self.git("log", "--format=%h", "--diff-merges=first-parent", "-G^(<{7}|={7}|>{7})", "--all")


@pytest.fixture
def hub():
    with GitHubStandIn() as hub:
        yield hub


@pytest.fixture
def shipped(start_team, claude, tmp_path, hub, caplog):
    def shipped(hosted=True, files=FILES, checks=(UNITTEST,), planner=()):
        need("bwrap", "bubblewrap")
        claude.answer = model = ScriptedModel()
        model.will("planner", *planner)
        clone, remote = repos.make_repo(tmp_path / "app", files), tmp_path / "app.git"
        repos.git(tmp_path, "clone", "--quiet", "--bare", clone, remote)
        hub.add_repo("acme/app", remote)
        source = {"github": "acme/app"} if hosted else {"path": remote}
        projects = {"app": {"channels": ["C1"], "repositories": {"app": source | {"checks": checks}}}}

        def restart():
            return start_team(projects=projects, hub=hub).engine

        engine, row = restart(), RunRow(channel="C1", started_by="ana", state="active")
        run = Driver(engine, runs.ship(engine, row, task_from(engine, "C1", "Add a total.")).id)
        if run.steps["planner"] == "asking":
            run.again("planner", approval_of(run.step("planner").says))
        run.decide("PLAN-001", "approved")
        return Shipped(run, model, clone, remote, hub, restart)

    yield shipped
    assert "Could not check" not in caplog.text


@pytest.mark.long
def test_a_clean_merge_is_offered_once_and_pushed_by_any_worker_with_no_model(shipped, settings):
    ship = shipped()
    run, (pull,), calls = ship.run, ship.hub.pulls, ship.calls
    first = pull.sha
    assert ship.poll() == []
    ship.someone_pushes({"invoice.py": f'"""Invoices."""\n\n\n{INVOICE}', "logo.png": b"\0"})
    (offer,) = ship.poll()
    assert offer.card.text == "trunk has moved, and merges cleanly."
    seen, drawn = run.seen("UPD-001"), run.drawn
    trunk = ship.someone_pushes(
        {"deploy.py": f'TOKEN = "ghp_{"a1B2" * 9}"\n', ".github/ci.yml": "on: push\n"}
    )
    ship.poll()
    assert run.drawn == drawn and "The branch is behind trunk." in drawn

    before = len(ship.hub.requests)
    ship.poll()
    assert {request.status for request in ship.hub.requests[before:]} == {304}

    run.decide(seen, "approved", go=False)
    with pytest.raises(Refused):
        run.decide(seen, "approved")
    shutil.rmtree(settings.home / "repositories", ignore_errors=True)
    run.engine = ship.restart()
    run.drain()
    assert (ship.git("log", "-1", "--format=%P", pull.sha), ship.calls) == (f"{first} {trunk}", calls)
    record = run.card("PR-002").record
    assert (record.files, record.warnings) == (("invoice.py", "test_total.py"), ())
    assert run.card("TST-002").record.commit == pull.sha
    assert f"trunk at {trunk[:7]} was merged in with no conflict" in pull.body
    assert (ship.poll(), ship.git("rev-parse", "trunk")) == ([], trunk)

    ship.someone_pushes({"README.md": "Invoices.\n"})
    ship.poll()
    ship.hub.merge(pull.number)
    assert ship.poll() == [] and "was merged" in run.drawn


@pytest.mark.long
def test_a_conflict_is_resolved_reviewed_and_tested_and_its_markers_are_never_pushed(shipped):
    ship = shipped()
    run, (pull,) = ship.run, ship.hub.pulls
    first = pull.sha
    ship.someone_pushes({"README.md": "Invoices.\n"})
    ship.poll()
    trunk = ship.someone_pushes(CONFLICTING)
    (offer,) = ship.poll()
    assert (offer.row.name, offer.record.conflicts) == ("UPD-001", ("invoice.py",))
    half_done = write("invoice.py", f"{INVOICE}{AVERAGE}=======\n{TOTAL}")
    ship.model.will("implementer", [finish()], [half_done, finish("invoice.py")], RESOLVE)
    ship.update()
    assert "left a conflict in invoice.py" in ship.model.requests["implementer"][-1].user
    assert ["conflict markers" in text for text in ship.model.refusals("implementer")] == [True, True]
    assert (ship.git("log", "-1", "--format=%P", pull.sha), ship.markers_pushed()) == (f"{first} {trunk}", "")
    assert (ship.calls["reviewer"], ship.calls["test_reviewer"]) == (2, 2)
    assert "+def average" not in ship.model.requests["reviewer"][-1].user + run.card("PR-002").record.diff
    assert "test_total" in pull.body.partition("Failed before, passed after")[2].partition("1. ")[0]
    assert "a model resolved the conflicts in invoice.py" in pull.body
    assert "Kept \\*both\\* for" in pull.body and " @dana" not in pull.body


@pytest.mark.long
def test_a_second_update_and_feedback_build_on_the_first(shipped):
    ship = shipped()
    run, (pull,) = ship.run, ship.hub.pulls
    heads = [pull.sha]
    ship.someone_pushes(CONFLICTING)
    ship.model.will("implementer", RESOLVE)
    ship.update()
    heads.append(pull.sha)
    ship.hub.comment(pull.number, "Round it.")
    ship.someone_pushes({"README.md": "Invoices.\n"})
    ship.poll()
    rounded = INVOICE + AVERAGE + TOTAL.replace("sum(prices)", "round(sum(prices), 2)")
    ship.model.will("implementer", [write("invoice.py", rounded), finish("invoice.py")])
    run.decide("FBK-001", "approved")
    for name in ("a.md", "b.md"):
        heads.append(pull.sha)
        calls = ship.calls
        ship.someone_pushes({name: "Notes.\n"})
        ship.update()
        assert ship.calls == calls
    assert ship.git("rev-list", "--first-parent", "--reverse", f"trunk..{pull.sha}").split() == [
        *heads,
        pull.sha,
    ]
    assert run.card("PR-005").record.files == ("invoice.py", "test_total.py")


@pytest.mark.long
def test_a_clean_merge_that_breaks_a_test_goes_to_the_implementer(shipped):
    ship = shipped(hosted=False)
    check = '        self.assertTrue(all(f.__doc__ for n, f in vars(invoice).items() if n == "total"))\n'
    ship.someone_pushes({"test_documented.py": TEST_TOTAL.partition("        self")[0] + check})
    documented = INVOICE + TOTAL.replace("    return", '    """Add them up."""\n    return')
    ship.model.will("implementer", [write("invoice.py", documented), finish("invoice.py")])
    ship.update()
    assert "test_documented" in ship.model.requests["implementer"][-1].user
    assert [view.record.state for view in ship.run.of_kind("test result")] == ["passed", "failed", "passed"]
    assert (ship.calls["reviewer"], ship.git("show", f"{ship.branch}:invoice.py")) == (2, documented.strip())


def test_someone_elses_push_is_never_overwritten(shipped):
    ship = shipped(hosted=False)
    run = ship.run
    ship.someone_pushes({"README.md": "Invoices.\n"})
    ship.poll()
    seen, theirs = run.seen("UPD-001"), ship.someone_pushes({"mine.py": ""}, to=ship.branch)
    run.decide(seen, "approved")
    assert "Someone else has pushed to the branch, and their work is never" in run.step("merger").says
    run.decide("UPD-001", "rejected")
    run.decide("UPD-001", "reopened")
    (offer,) = ship.poll()
    assert "Someone else has pushed" in offer.card.text and "Bring up to date" not in run.drawn
    with pytest.raises(Refused, match="Someone else"):
        run.decide("UPD-001", "approved")
    assert ship.git("rev-parse", ship.branch) == theirs

    repos.git(ship.clone, "pull", "--quiet", "--no-rebase", "--no-edit", ship.remote, "trunk")
    repos.git(ship.clone, "push", "--quiet", ship.remote, f"HEAD:{ship.branch}")
    assert ship.poll() == []


def test_a_rejected_offer_returns_only_for_a_conflict_and_goes_with_its_branch(shipped):
    ship = shipped(hosted=False)
    ship.someone_pushes({"a.md": "Notes.\n"})
    ship.poll()
    ship.run.decide("UPD-001", "rejected")
    ship.someone_pushes({"b.md": "Notes.\n"})
    assert ship.poll() == []
    ship.someone_pushes(CONFLICTING)
    assert [offer.row.name for offer in ship.poll()] == ["UPD-002"]
    assert (
        ship.run.drawn.count("'text': 'Bring up to date'") == 1
        and "up to date the rest" not in ship.run.drawn
    )
    ship.git("branch", "-D", ship.branch)
    assert ship.poll() == []


@pytest.mark.long
def test_a_pull_request_with_another_base_gets_no_offer(shipped):
    ship = shipped()
    ship.git("branch", "release", "trunk")
    ship.someone_pushes({"a.md": "Notes.\n"})
    assert ship.poll()
    ship.hub.pulls[0].base = "release"
    assert ship.poll() == []


@pytest.mark.long
def test_a_file_that_the_base_moved_and_changed_is_still_the_plans(shipped):
    ship = shipped(hosted=False)
    ship.someone_pushes({"invoice.py": None, "invoice/__init__.py": INVOICE})
    ship.update()
    record = ship.run.card("PR-002").record
    assert (record.files, record.warnings) == (("invoice/__init__.py", "test_total.py"), ())
    assert ship.calls["reviewer"] == 2


@pytest.mark.long
def test_a_file_that_the_base_deleted_can_be_kept_from_gits_objects(shipped):
    ship = shipped(hosted=False)
    ship.someone_pushes({"invoice.py": None, "test_count.py": None})
    blob = ship.git("rev-parse", f"{ship.branch}:invoice.py")
    keep = ("run", {"command": f"cat invoice.py && git cat-file blob {blob} > invoice.py"})
    ship.model.will("implementer", [keep], [finish("invoice.py")])
    ship.update()
    assert f"git cat-file blob {blob}" in ship.model.results("implementer")[-1].text
    assert ship.git("rev-parse", f"{ship.branch}:invoice.py", f"{ship.branch}^2").split() == [
        blob,
        ship.git("rev-parse", "trunk"),
    ]


@pytest.mark.long
def test_an_update_that_was_given_up_leaves_nothing_for_later_work(shipped):
    ship = shipped()
    (pull,) = ship.hub.pulls
    first = pull.sha
    ship.someone_pushes(CONFLICTING)
    ship.update()
    assert (ship.run.steps["implementer"], pull.sha) == ("failed", first)
    ship.run.decide("UPD-001", "rejected")
    ship.hub.comment(pull.number, "Say what it does.")
    ship.poll()
    ship.model.will("implementer", [write("invoice.py", f"{INVOICE}{TOTAL}# Adds.\n"), finish("invoice.py")])
    ship.run.decide("FBK-001", "approved")
    assert (ship.git("log", "-1", "--format=%P", pull.sha), ship.markers_pushed()) == (first, "")


@pytest.mark.long
def test_a_warning_that_was_approved_needs_no_second_click_and_a_new_one_does(shipped):
    ship = shipped(checks=(UNITTEST, "sh lint.sh"), files=FILES | {"lint.sh": "exit 1\n"})
    run = ship.run
    run.decide("PR-001", "approved")
    (pull,) = ship.hub.pulls
    ship.someone_pushes({"a.md": "Notes.\n"})
    ship.update()
    assert ship.git("rev-parse", f"{pull.sha}^2") == ship.git("rev-parse", "trunk")
    assert "## Warnings" in pull.body
    pushed = pull.sha
    ship.someone_pushes(CONFLICTING)
    ship.hub.comment(pull.number, "Round it.")
    ship.model.will("implementer", RESOLVE)
    ship.update()
    assert (run.card("PR-003").row.gate, pull.sha) == (True, pushed)
    with pytest.raises(Refused, match="PR-003 has not been pushed yet"):
        run.decide("FBK-001", "approved")


@pytest.mark.long
@pytest.mark.parametrize("manifest_conflicts", [False, True])
def test_a_conflicting_lock_is_regenerated(shipped, monkeypatch, manifest_conflicts):
    need("npm", "npm")
    with serving(monkeypatch):
        files = dependency_update.FILES | {"package-lock.json": dependency_update.lock()}
        ship = shipped(hosted=False, files=files, checks=None, planner=[dependency_update.plan()])
        theirs = {"package-lock.json": json.dumps(json.loads(dependency_update.lock()), indent="\t")}
        turn = [finish()]
        if manifest_conflicts:
            theirs["package.json"] = dependency_update.manifest(dep="^1.0.0")
            turn = [
                write("package.json", dependency_update.manifest(dep="2.0.0")),
                ("run", {"command": "node --test"}),
            ]
            ship.model.will("implementer", turn)
            turn = [finish("package.json")]
        trunk = ship.someone_pushes(theirs)
        ship.model.will("implementer", turn)
        ship.update()
    if manifest_conflicts:
        assert "Exit code 0" in ship.model.results("implementer")[-1].text
    lock = json.loads(ship.git("show", f"{ship.branch}:package-lock.json"))
    assert ship.git("rev-parse", f"{ship.branch}^2") == trunk
    assert (lock["packages"]["node_modules/dep"]["version"], ship.markers_pushed()) == ("2.0.0", "")


@pytest.mark.long
def test_an_approved_dependency_stays_approved_when_the_base_changes_its_manifest_too(shipped, monkeypatch):
    need("npm", "npm")
    with serving(monkeypatch):
        files = dependency_update.FILES | {"package-lock.json": dependency_update.lock()}
        ship = shipped(hosted=False, files=files, checks=None, planner=[dependency_update.plan()])
        calls = ship.calls
        trunk = ship.someone_pushes(
            {"package.json": files["package.json"].replace("{", '{"private": true,', 1)}
        )
        ship.update()
    assert (ship.run.card("TST-002").record.state, ship.calls) == ("passed", calls)
    assert ship.git("rev-parse", f"{ship.branch}^2") == trunk


@pytest.mark.long
def test_one_click_in_slack_brings_the_pull_request_up_to_date(slack, connect, calc_hub, tmp_path):
    connect()
    thread = ship_in_slack(slack)
    approve_plan(thread)
    thread.says("PR-001 is ready")
    trunk = repos.commit(tmp_path / "calc", {"README.md": "Sums.\n"})
    repos.git(tmp_path / "calc", "push", "--quiet", calc_hub.repo.path, "trunk")
    status(thread, "The branch is behind trunk.")
    thread.click(slack.bo, "Bring up to date", "merges cleanly")
    thread.says("The branch is updated, and PR-002 is ready")
    shown = status(thread, "Ready for a person")
    assert "up to date (UPD-001):\n✅ Merge" in shown.words
    assert not any(earlier in shown.words for earlier in ("Clarify", "Implement", "Sending"))
    assert any(link.endswith("/acme/calc/pull/1") for link in shown.links)
    assert thread.says("PR-001  ·  calc  ·  an earlier round").words.count("Secrets: none") == 1
    assert calc_hub.repo.git("rev-parse", f"{calc_hub.pulls[0].sha}^2") == trunk
