import pytest

from bot.engine import builds, control
from bot.engine.decide import Outdated
from bot.store.tables import RunRow
from tests.engine.driver import Driver
from tests.meeting import triage

TOKEN = "ghp_" + "a1B2" * 9


class Branch:
    def __init__(self, engine, hub):
        self.engine, self.hub = engine, hub

    def push(self, **checks):
        git = self.hub.repos["acme/api"].git
        git("update-ref", "HEAD", git("commit-tree", "HEAD^{tree}", "-p", "HEAD", "-m", "Change it"))
        return self.ci(**checks)

    def ci(self, go=True, **checks):
        """The triages so far, after a poll."""
        for name, result in checks.items():
            self.hub.report("acme/api", name, result)
        builds.watch(self.engine)
        with self.engine.database.read() as session:
            ids = [row.id for row in session.query(RunRow)]
        return [Driver(self.engine, id, go) for id in ids]


@pytest.fixture
def main(engine_with, hub):
    watched = {"repositories": {"api": {"github": "acme/api", "triage_red_ci": True}}}
    return Branch(engine_with(watched, hub=hub), hub)


def test_nothing_is_asked_of_a_repository_that_has_not_turned_it_on(engine_with, hub):
    main = Branch(engine_with({"repositories": {"api": {"github": "acme/api"}}}, hub=hub), hub)
    assert main.ci(tests="failure") == []


def test_one_breakage_is_one_draft_however_long_it_lasts(main, hub):
    hub.report("acme/api", "deploy", "pending", status=True)
    assert main.ci(a=None, b="cancelled", c="skipped", d="neutral", e="success") == []
    assert len(main.push(tests="failure", lint=None)) == 1
    main.ci(lint="timed_out")
    main.push(docs="success")
    main.push(tests="cancelled", lint="success")
    main.push(tests=None, lint="failure")
    (run,) = main.push(tests="failure", lint="success")
    assert run.sheet("BUG-001").warnings == ()
    control.forget(main.engine, run.id, "ana")
    assert len(main.push(tests="failure")) == 1
    main.ci(tests="success")
    assert len(main.ci(tests="failure")) == 2
    main.push()
    hub.report("acme/api", "deploy", "error", status=True)
    assert len(main.ci()) == 3


def test_red_ci_is_always_a_bug_and_its_secrets_go_nowhere(main, hub, script, claude):
    script.first["TriageReply"] = [triage(nature="no defect", lines=[3, 4])]
    cut_in_half = ("api.py", 3, f"{'x' * 270} {TOKEN}")
    hub.report("acme/api", "tests", "failure", f"Login failed with {TOKEN}, ask @root", [cut_in_half])
    (run,) = main.ci()
    assert not hub.issues
    run.decide("BUG-001", "approved")
    main.push(tests="success")
    (issue,) = hub.issues.values()
    assert "Login failed with \\[secret\\]" in issue.body and "/commit/" in issue.body
    assert "**Stage found**: CI" in issue.body and "@root" not in issue.body
    assert "ghp_" not in issue.body + claude.requests[0].user
    assert (run.sheet("BUG-001").row.state, issue.state) == ("approved", "open")


@pytest.mark.parametrize("drafted", [True, False])
def test_going_green_before_a_click_is_put_on_the_card(main, hub, drafted):
    (run,) = main.ci(go=drafted, tests="failure")
    seen = drafted and run.seen("BUG-001")
    main.push(tests="success")
    main.ci()
    (warning,) = run.sheet("BUG-001").warnings
    assert "CI is green again" in warning
    if drafted:
        with pytest.raises(Outdated):
            run.decide(seen, "approved")
    assert not hub.issues
