import pytest

from agents.base import Failure
from agents.code.runner_output import sanitised
from agents.records.bug import UnfiledBug
from bot.engine.card_views import Outdated
from bot.features.bugs import polling
from bot.store.tables import UNASKED, RunRow
from tests.support.backlog import read_backlog
from tests.support.meeting import triage, triages
from tests.support.runs import Driver, upload
from tests.support.standins.loopback import Response

TOKEN = "ghp_" + "a1B2" * 9
WATCHED = {"repositories": {"api": {"github": "acme/api", "triage_red_ci": True}}}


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
        polling.poll_ci(self.engine)
        with self.engine.database.read() as session:
            ids = [row.id for row in session.query(RunRow).filter_by(started_by=UNASKED)]
        return [Driver(self.engine, id, go) for id in ids]


@pytest.fixture
def main(engine_with, hub):
    engine = engine_with(WATCHED, hub=hub)
    read_backlog(engine)
    return Branch(engine, hub)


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
    assert run.card("BUG-001").warnings == ()
    run.forget()
    assert len(main.push(tests="failure")) == 1
    main.ci(tests="success")
    assert len(main.ci(tests="failure")) == 2
    main.push()
    hub.report("acme/api", "deploy", "error", status=True)
    assert len(main.ci()) == 3


def test_red_ci_is_always_a_bug_and_its_secrets_go_nowhere(main, hub, script, claude):
    script.first["TriageReply"] = [triage(nature="no defect", lines=[3, 4])]
    cut_in_half = ("api.py", 3, f"{'x' * 270} {TOKEN}")
    said = f"Login failed with \x1b[31m{TOKEN}\x1b[0m, ask @root"
    hub.report("acme/api", f"tests ({TOKEN})", "failure", said, [cut_in_half])
    (run,) = main.ci()
    assert not hub.issues
    run.decide("BUG-001", "approved")
    main.push(**{f"tests ({TOKEN})": "success"})
    (issue,) = hub.issues.values()
    assert "Login failed with \\[secret\\]" in issue.body and "/commit/" in issue.body
    assert "**Stage found**: CI" in issue.body and "@root" not in issue.body
    assert "ghp_" not in issue.body + claude.requests[0].user
    assert (run.card("BUG-001").row.state, issue.state) == ("approved", "open")


@pytest.mark.parametrize("drafted", [True, False])
def test_going_green_before_a_click_is_put_on_the_card(main, hub, drafted):
    (run,) = main.ci(go=drafted, tests="failure")
    seen = drafted and run.seen("BUG-001")
    main.push(tests="success")
    main.ci()
    (warning,) = run.card("BUG-001").warnings
    assert "CI is green again" in warning
    if drafted:
        with pytest.raises(Outdated):
            run.decide(seen, "approved")
        hub.repos["acme/api"].git("update-ref", "HEAD", "HEAD^")  # A force push takes the fix away.
        assert len(main.ci()) == 1 and run.card("BUG-001").warnings == ()
    assert not hub.issues


def test_one_breakage_does_not_hide_another(main):
    main.ci(go=False, coverage="failure", tests="success")
    assert len(main.push(coverage="failure", tests="failure")) == 2
    main.push(coverage="success", tests="failure")
    assert len(main.push(tests=None, lint="failure")) == 2
    assert len(main.ci(tests="success")) == 3


def test_an_outage_only_delays_the_draft(main, hub):
    hub.fail("annotations", Response(422, {"message": "No."}))
    hub.report("acme/api", "tests", "failure", "It broke.", [("api.py", 3, "Here.")])
    assert [len(main.ci(go=False)) for _ in range(3)] == [0, 1, 1]


def removed_from_c1_with_guests_in_c2(channel):
    if channel == "C1":
        raise Failure("channel_not_found")
    return ("C2",) if channel == "C2" else ("C1", "C2", "C3")


@pytest.mark.parametrize("channels", [["C1", "C2", "C3"], ["C1", "C2"]])
def test_the_card_goes_where_the_bot_is_and_guests_are_not(engine_with, hub, channels):
    engine = engine_with(WATCHED | {"channels": channels}, hub=hub)
    upload(engine, go=False)
    engine.frontend.readable_in = removed_from_c1_with_guests_in_c2
    (run,) = Branch(engine, hub).ci(go=False, tests="failure")
    assert run.rows(RunRow)[-1].channel == channels[-1]


def test_a_public_repository_takes_a_bug_that_came_only_of_its_own_ci(engine_with, hub, report, claude):
    hub.repos["acme/api"].private = False
    main = Branch(engine_with(WATCHED | {"glossary": {"Okapi": "a client"}}, hub=hub), hub)
    report(main.engine, title="The Okapi export fails").decide("BUG-001", "approved")
    (run,) = main.ci(tests="failure", lint="success")
    assert "public" in run.card("BUG-002").card.does
    run.decide("BUG-002", "approved")
    (issue,) = hub.issues.values()
    assert "Okapi" not in triages(claude)[-1].user + issue.body

    _, second = main.push(lint="failure")
    assert "Exports lose their last row. " in claude.requests[-1].user
    second.again("defect_triager", "It is what Okapi told us of.")
    assert isinstance(second.only("unfiled bug").record, UnfiledBug) and not second.of_kind("bug")


@pytest.mark.parametrize(
    "line",
    [
        "> Authorization: Bearer {}",
        "curl -H 'authorization: Basic {}' -v",
        "env DB_PASSWORD={} ./migrate failed",
        "GET https://ci.example/a?access_token={}&page=2 gave 401",
        "deploy --api-key {} exited with 1",
    ],
)
def test_a_secret_in_the_middle_of_a_logged_line_is_masked(line):
    assert sanitised(line.format("k9Xq2mPz7Lw4Rt8v")) == line.format("[secret]")


def test_ordinary_output_is_left_alone():
    text = "FAILED tests/test_token.py::test_expiry_in_3600 - token: expected 2, password=None at 9f2c41ab"
    assert sanitised(text) == text


def test_with_a_fine_grained_token_a_failed_job_is_triaged_from_its_log(engine_with, hub, claude):
    main = Branch(engine_with(WATCHED, hub=hub), hub)
    hub.fine_grained()
    hub.job("acme/api", "tests", "failure", f"KeyError: 'currency', signed in with {TOKEN}")
    (run,) = main.ci()
    assert "KeyError: 'currency', signed in with [secret]" in claude.requests[0].user
    hub.job("acme/api", "tests", "success")
    main.ci()
    assert "CI is green again" in run.card("BUG-001").warnings[0]


def test_red_ci_goes_to_a_channel_that_can_file_it(engine_with, hub):
    engine = engine_with(WATCHED | {"channels": ["C1", "C2"]}, hub=hub)
    engine.frontend.private.add("C1")
    (run,) = Branch(engine, hub).ci(go=False, tests="failure")
    assert run.rows(RunRow)[-1].channel == "C2"
