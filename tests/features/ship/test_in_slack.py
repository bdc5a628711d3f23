"""`/ship` into a local repository, with real git, the real sandbox and a scripted model."""

import re
import signal
import threading
from functools import partial
from pathlib import Path

import pytest

from bot.store.database import Database
from bot.store.tables import CallRow
from tests.support import repos
from tests.support.command import SCRIPT
from tests.support.meeting import TIMELY
from tests.support.ship import dependency_update, plans
from tests.support.ship.jobs import (
    GO,
    NODE,
    PYTHON,
    approve_plan,
    blocker,
    branches,
    configured,
    fix,
    ship,
    status,
    subjects,
)
from tests.support.standins.npm_registry import serving
from tests.support.tools import need

FEATURE, FIX = "feat(calc): add double", "fix(review): resolve review blockers"
READY = "is ready for a person to review"
NAP = "sleep 987.654"
NOTE, READ_NOTE = (("run", {"command": line}) for line in ("echo kept >note.txt", "cat note.txt"))


@pytest.fixture
def bot(slack, start, folder, ship_model):
    start(config=configured(slack, {"path": folder}))


def napping():
    def has_it(process):
        try:
            return (process / "cmdline").read_bytes().split(b"\0")[:2] == NAP.encode().split()
        except OSError:
            return False

    return any(map(has_it, Path("/proc").glob("[0-9]*")))


@pytest.mark.parametrize(
    ("job", "tool", "check"),
    [
        (PYTHON, ("git", "git"), "pytest"),
        pytest.param(GO, ("go", "golang-go"), "go test -v -race", marks=pytest.mark.long),
        pytest.param(NODE, ("node", "nodejs"), "node --test", marks=pytest.mark.long),
    ],
    ids=["python", "go", "node"],
)
def test_a_sentence_becomes_a_reviewed_and_tested_branch(
    slack, start, ship_model, tmp_path, job, tool, check
):
    need(*tool)
    folder = repos.make_repo(tmp_path / "calc", job.files)
    base = repos.git(folder, "rev-parse", "trunk")
    ship_model.replies["planner"] = [job.plan()]
    start(config=configured(slack, {"path": folder}))
    thread = ship(slack)
    status(thread, "Review PLAN-001")
    ((name, document),) = slack.wait(lambda: slack.workspace.attachments(thread.channel, thread.ts))
    assert (name, job.code[1].strip() in document, ship_model.requests["implementer"]) == (
        "PLAN-001.md",
        True,
        [],
    )

    approve_plan(thread)
    slack.wait(lambda: READY in thread.words or "failed." in thread.words, 400)
    assert subjects(folder) == [FEATURE]
    assert check in thread.card("TST-001", "passed")
    assert "✅ Implement (task 1): Add double" in status(thread, "Ready for a person").words
    assert (repos.git(folder, "rev-parse", "trunk"), repos.git(folder, "status", "--short")) == (base, "")


@pytest.mark.long
def test_install_is_a_click_of_an_approver_on_the_change_shown(
    slack, start, ship_model, tmp_path, monkeypatch
):
    need("npm", "npm")
    folder = repos.make_repo(tmp_path / "app", dependency_update.FILES)
    ship_model.replies["planner"] = [dependency_update.plan(extra="1.0.0")]
    with serving(monkeypatch) as registry:
        start(config=configured(slack, {"path": folder}))
        thread = ship(slack)
        question = thread.says('"extra": "1.0.0"')
        assert question.words.startswith("❓ Install these dependencies?")
        slack.guest.click(question, "Install")
        slack.told(slack.guest, "Only full members")
        assert "/extra" not in registry.asked
        slack.ana.click(question, "Install")
        approve_plan(thread)
        thread.says(READY)
    assert "Installed from the branch: package.json" in thread.card("TST-001", "passed")
    assert '"extra": "1.0.0"' in thread.says("@Ana Ruiz allowed these dependencies").words
    assert not re.search("install [0-9a-f]{12}", question.words + thread.words)


@pytest.mark.long
def test_a_lock_too_long_for_a_message_is_attached_and_can_be_approved(
    slack, start, ship_model, tmp_path, monkeypatch
):
    need("npm", "npm")
    folder = repos.make_repo(
        tmp_path / "app", dependency_update.FILES | {"package-lock.json": dependency_update.lock()}
    )
    longer = dependency_update.lock("2.0.0").replace("{", "{" + "\n " * 2000, 1)
    task = dependency_update.task()
    task["steps"].insert(2, plans.writes("package-lock.json", longer, old=dependency_update.lock()))
    ship_model.replies["planner"] = [[("submit_plan", plans.plan(task))]]
    with serving(monkeypatch) as registry:
        start(config=configured(slack, {"path": folder}))
        thread = ship(slack)
        question = thread.says("The whole text is attached")
        attached = partial(slack.workspace.attachments, thread.channel, thread.ts)
        whole = slack.wait(lambda: dict(attached()).get("question.txt"))
        assert ("dep-2.0.0.tgz" in whole, "dep-2.0.0.tgz" in question.words) == (True, False)
        assert not any("2.0.0" in path for path in registry.asked)
        slack.ana.click(question, "Install")
        approve_plan(thread)
        thread.says(READY)
    assert "package-lock.json, package.json" in thread.card("TST-001", "passed")


@pytest.mark.long
def test_a_suite_that_could_not_run_holds_the_push(slack, start, ship_model, folder):
    start(config=configured(slack, {"path": folder, "checks": ["tox"]}))
    thread = ship(slack)
    thread.click(slack.ana, "Plan without tests", "tox: command not found")
    approve_plan(thread)
    thread.card("PR-001", "Some checks could not run")
    assert "⚠️ Test" in status(thread, "Review PR-001").words
    assert branches(folder) == []
    assert thread.says("BASE-001").buttons == thread.says("TST-001").buttons == ["Approve", "Reject"]


def test_a_question_is_answered_in_the_thread_but_not_by_a_guest(slack, bot, ship_model):
    ship_model.will("clarifier", {"understood": "Doubling.", "question": "Whole numbers only?"})
    thread = ship(slack)
    thread.says("Whole numbers only?")
    slack.guest.say(slack.channel, "Only primes", thread.ts)
    slack.told(slack.guest, "did not see that")
    slack.bo.say(slack.channel, "Any number & <type>", thread.ts)
    thread.says("PLAN-001")
    (request,) = ship_model.requests["planner"]
    assert ("Any number & <type>" in request.user, "primes" in request.user) == (True, False)


def test_a_plan_can_be_sent_back_and_a_rejected_one_writes_nothing(slack, bot, ship_model, folder):
    thread = ship(slack)
    first = thread.says("Spent so far")
    ship_model.will("planner", PYTHON.plan(architecture="By addition."))
    slack.ana.click(first, "Request changes")
    assert slack.ana.submit({"What should change?": "Add, do not multiply"}) == {}
    slack.wait(
        lambda: (
            ["By addition" in text for _, text in slack.workspace.attachments(thread.channel, thread.ts)]
            == [True]
        )
    )
    assert "Add, do not multiply" in ship_model.requests["planner"][1].user
    slack.ana.click(first, "Approve")
    slack.told(slack.ana, "has changed since")
    thread.click(slack.ana, "Reject", "Spent so far")
    status(thread, "The plan was rejected")
    assert (ship_model.requests["implementer"], branches(folder)) == ([], [])


@pytest.mark.long
def test_a_blocker_is_fixed_and_rejecting_it_afterwards_drops_the_fix(slack, bot, ship_model, folder):
    ship_model.will("reviewer", blocker("It overflows."))
    ship_model.will("implementer", fix(1))
    thread = ship(slack)
    approve_plan(thread)
    thread.says(READY)
    assert subjects(folder) == [FEATURE, FIX]
    assert "It overflows." in ship_model.requests["implementer"][-1].user

    thread.click(slack.ana, "Reject", "It overflows.")
    thread.says(f"PR-002 {READY}")
    assert subjects(folder) == [FEATURE]


@pytest.mark.long
def test_after_two_fix_rounds_a_person_decides(slack, bot, ship_model, folder):
    ship_model.will("reviewer", *(blocker(f"Fault {n}.") for n in range(3)))
    ship_model.will("implementer", fix(1), fix(2))
    thread = ship(slack)
    approve_plan(thread)
    held = thread.says("still blockers after 2 fix rounds")
    assert (len(ship_model.requests["reviewer"]), branches(folder)) == (3, [])
    slack.ana.click(held, "Hand it over as it is")
    thread.card("PR-001", "Blockers still stand")
    assert branches(folder) == []
    thread.click(slack.ana, "Approve", "PR-001")
    thread.says(READY)
    assert subjects(folder) == [FEATURE, FIX, FIX]


def test_a_deleted_test_waits_for_a_click_and_a_rejected_commit_stops_the_push(
    slack, bot, ship_model, folder
):
    ship_model.replies["planner"] = [PYTHON.plan(more=[plans.deletes("tests/test_calc.py")])]
    thread = ship(slack)
    approve_plan(thread)
    assert "test_add" in thread.card("PR-001", "⚠️")
    thread.click(slack.bo, "Read it all", "PR-001")
    assert "-def test_add():" in slack.bo.modal.words
    thread.click(slack.ana, "Reject", FEATURE)
    thread.card("PR-001", "Stale")
    thread.click(slack.ana, "Approve", "PR-001")
    slack.told(slack.ana, "withdrawn or revised")
    status(thread, "Stopped, as COM-001 was rejected")
    assert branches(folder) == []


@pytest.mark.long
def test_rejecting_a_test_result_runs_the_tests_again(slack, bot):
    thread = ship(slack)
    approve_plan(thread)
    thread.says(READY)
    thread.click(slack.ana, "Reject", "TST-001")
    status(thread, "Working on it")
    status(thread, "Ready for a person")
    assert "Rejected" not in thread.card("TST-001", "passed")


@pytest.mark.long
def test_cancel_kills_the_command_and_resume_keeps_the_work(slack, bot, ship_model, folder):
    ship_model.replies["planner"][:0] = [[NOTE], [("run", {"command": NAP})], [READ_NOTE]]
    thread = ship(slack)
    slack.wait(napping)
    slack.bo.click(status(thread, "Working on it"), "Cancel")
    slack.wait(lambda: not napping(), 5)
    slack.bo.say(slack.channel, "No more naps", thread.ts)
    slack.told(slack.bo, "next turn")
    slack.bo.click(status(thread, "Cancelled"), "Resume")
    thread.says("Spent so far")
    *_, resumed, last = ship_model.requests["planner"]
    assert ("No more naps" in resumed.user, last.results[0].text.endswith("kept")) == (True, True)


@pytest.mark.long
def test_a_reply_steers_the_next_turn(slack, bot, ship_model, claude):
    steered = threading.Event()
    ship_model.replies["planner"].insert(0, [NOTE])
    claude.answer = lambda request: (not request.tools or steered.wait(60)) and ship_model(request)
    thread = ship(slack)
    slack.wait(lambda: any(request.tools for request in claude.requests))
    slack.bo.say(slack.channel, "Mind the zeros", thread.ts)
    slack.told(slack.bo, "next turn")
    steered.set()
    thread.says("Spent so far")
    assert ["Mind the zeros" in request.user for request in ship_model.requests["planner"]] == [False, True]


@pytest.mark.parametrize("limit", ["budget", "turns"])
@pytest.mark.long
def test_a_limit_keeps_the_work_and_offers_continue(
    slack, start, ship_model, claude, folder, settings, limit
):
    def spend(request):
        if limit == "budget" and "submit_plan" in request.tools and not request.turn:
            database = Database(settings.bot_database)
            with database.write() as session:
                session.add(CallRow(run_id=1, step_id=1, model="m", usd=4.9, settled=True))
            database.close()
        return ship_model(request)

    claude.answer = spend
    ship_model.replies["planner"].insert(0, [NOTE])
    start(config=configured(slack, {"path": folder}, limits={"turns": 1 if limit == "turns" else 60}))
    thread = ship(slack)
    held = thread.says("waiting for your go-ahead")
    assert len(ship_model.requests["planner"]) == 1
    slack.ana.click(held, "Continue")
    thread.says("Spent so far")
    assert [request.turn for request in ship_model.requests["planner"]] == [0, 1]


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGTERM], ids=["kill", "term"])
@pytest.mark.long
def test_a_stop_in_mid_task_loses_nothing_and_disk_is_only_a_cache(slack, process, ship_model, folder, stop):
    nap = "sleep 876.543"
    ship_model.replies["planner"][:0] = [[NOTE], [("run", {"command": nap})], [READ_NOTE]]
    toml = f'[projects.app]\nchannels = ["{slack.channel.id}"]\nrepositories.calc.path = "{folder}"\n'
    (process.folder / "countersign.toml").write_text(toml)
    process.variables["ANTHROPIC_API_KEY"] = "sk-ant-dummy"
    process.restart(SCRIPT, "serve", "--stop-seconds", "1")
    thread = ship(slack)
    slack.wait(lambda: len(ship_model.requests["planner"]) == 2)
    process.running.send_signal(stop)
    process.running.wait(20)
    for cache in (process.folder / "home").iterdir():
        if cache.is_dir():
            cache.rename(process.folder / f"lost {cache.name}")
    process.restart()
    approve_plan(thread)
    thread.says(READY)
    assert (subjects(folder), len(ship_model.requests["planner"])) == ([FEATURE], 4)
    assert ship_model.requests["planner"][-1].results[0].text.endswith("kept")


@pytest.mark.long
def test_a_second_ship_points_to_the_first_until_that_is_over(slack, bot, ship_model):
    first = ship(slack)
    first.says("PLAN-001")
    slack.bo.command(slack.channel, "/ship add a function  that doubles a number.")
    (link,) = slack.told(slack.bo, "already under way").links
    assert first.ts.replace(".", "") in link
    slack.ana.click(status(first, "Review PLAN-001"), "Cancel")
    ship_model.will("planner", PYTHON.plan())
    ship(slack).says("PLAN-002")
    slack.ana.click(status(first, "Cancelled"), "Resume")
    slack.told(slack.ana, "started again since")


def test_what_cannot_be_shipped_is_refused_with_the_cause(slack, start, folder, claude):
    def refusal(person, words, cause):
        person.command(slack.channel, f"/ship {words}")
        slack.told(person, cause)

    start()
    refusal(slack.ana, "Anything", "has no repository")
    start(config=configured(slack, {"path": folder}), anthropic_api_key=None)
    refusal(slack.ana, "Anything", "ANTHROPIC_API_KEY")
    start(config=configured(slack, {"path": folder}))
    refusal(slack.guest, "Anything", "Only full members")
    refusal(slack.ana, "", "Name a ticket")
    refusal(slack.ana, "OTHER-1", "no Jira project")
    refusal(slack.ana, "acme/secret#1", "not one of this project's repositories")
    refusal(slack.ana, "REQ-9", "no approved requirement REQ-009")
    assert (slack.workspace.messages(slack.channel), claude.requests) == ([], [])


@pytest.mark.long
def test_plan_again_is_an_approvers_click_and_plans_from_the_revised_requirement(
    slack, bot, ship_model, claude, script
):
    claude.answer = lambda r: ship_model(r) if r.tools or r.title == "ClarifierReply" else script(r)
    ship_model.will("planner", PYTHON.plan(goal="Numbers are doubled with time to spare."))
    slower, meeting = "The export must finish within 90 seconds.", slack.meeting()
    meeting.click(slack.ana, "Approve", TIMELY)
    meeting.card(TIMELY, "Approved")
    thread = ship(slack, "REQ-001")
    status(thread, "Review PLAN-001")

    meeting.click(slack.ana, "Edit", TIMELY)
    assert slack.ana.submit({"Statement": slower}) == {}
    meeting.click(slack.ana, "Approve", slower)
    notice = thread.says("Planning again keeps its thread")
    slack.guest.click(notice, "Plan again from REQ-001")
    slack.told(slack.guest, "Only full members")
    assert len(ship_model.requests["planner"]) == 1

    slack.ana.click(notice, "Plan again from REQ-001")
    slack.told(slack.ana, "Reading the task again")
    thread.says("with time to spare")
    slack.wait(lambda: "on hold" not in thread.words)
    assert slower in ship_model.requests["planner"][-1].user
    assert ship_model.requests["implementer"] == []
