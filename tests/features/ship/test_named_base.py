"""`/ship` from a branch other than the default."""

import pytest

from agents.base import Failure
from agents.records.task import Task
from bot.engine.run import Refused
from bot.features.ship.tasks import split_base
from tests.support import repos
from tests.support.command import countersign
from tests.support.meeting import TIMELY
from tests.support.ship.jobs import PYTHON, approve_plan, branches, configured, ship, status

RELEASE = "release/1.4"


@pytest.fixture
def released(folder):
    """Gives the repository a release branch with a commit of its own, and returns that."""
    repos.git(folder, "switch", "-c", RELEASE)
    repos.commit(folder, {"RELEASED.md": "1.4\n"})
    repos.git(folder, "switch", "trunk")
    return repos.git(folder, "rev-parse", RELEASE)


@pytest.mark.parametrize(
    ("words", "rest", "base"),
    [
        ("base:release/1.4 api TASK-7", "api TASK-7", RELEASE),
        ("TASK-7 Base:release/1.4, and be brief", "TASK-7 and be brief", RELEASE),
        ("Fix it\nbase:release/1.4.", "Fix it", RELEASE),
        ("Fix the base: it wobbles", "Fix the base: it wobbles", None),
        ("Rename database:url and `base:hover`", "Rename database:url and `base:hover`", None),
    ],
)
def test_only_a_word_of_its_own_names_the_base(words, rest, base):
    assert split_base(words) == (rest, base)


def test_two_bases_are_refused():
    with pytest.raises(Refused, match="not both"):
        split_base("Fix it base:one", "other")


def test_a_task_with_no_base_keeps_the_hash_that_it_was_stored_with():
    task = Task(title="Double", repository="app", branch="ship/double")
    assert task.hash == "2ce40cc73cf32e1f6907"
    assert task.model_copy(update={"base": RELEASE}).hash != task.hash


def test_a_base_is_checked_first_and_is_part_of_what_was_asked(
    slack, start, folder, released, ship_model, claude
):
    start(config=configured(slack, {"path": folder}))
    for base in ("release/1.5", "--upload-pack=x", "trunk~1", "release/*", "HEAD", released):
        slack.ana.command(slack.channel, f"/ship Add double base:{base}")
        slack.told(slack.ana, f"calc has no branch called {base}.")
    slack.told(slack.ana, f"Did you mean {RELEASE}?")
    slack.ana.command(slack.channel, "/ship Add double base:countersign/earlier")
    slack.told(slack.ana, "I rewrite my own branches")
    assert (claude.requests, slack.workspace.messages(slack.channel)) == ([], [])

    ship_model.will("planner", PYTHON.plan())
    usual, hotfix = ship(slack, "Add double"), ship(slack, f"Add double base:{RELEASE}")
    status(hotfix, f"Add double  ·  calc  ·  into {RELEASE}")
    for person, base, first in ((slack.ana, "trunk", usual), (slack.bo, RELEASE, hotfix)):
        person.command(slack.channel, f"/ship base:{base} add double")
        (link,) = slack.told(person, "already under way").links
        assert first.ts.replace(".", "") in link


def test_nothing_is_pushed_to_the_base_or_the_default_branch(folder, released, tmp_path):
    mirror = repos.repository(folder, tmp_path / "home").mirror
    base = mirror.latest(RELEASE)
    commit = mirror.commit_files(base.commit, {"new.txt": "x"}, "Add")
    for branch, role in ((RELEASE, "base"), ("trunk", "default")):
        with pytest.raises(Failure, match=f"is the {role} branch"):
            mirror.push(commit, branch, base, onto=repos.git(folder, "rev-parse", branch))
    assert base.commit == released == repos.git(folder, "rev-parse", RELEASE)


def test_a_clone_can_name_a_branch_that_only_its_origin_has(folder, released, tmp_path):
    repos.git(tmp_path, "clone", folder, "clone")
    assert repos.repository(tmp_path / "clone", tmp_path / "home").latest(RELEASE).commit == released


@pytest.mark.long
def test_the_pull_request_starts_from_the_base_and_targets_it(slack, connect, calc_hub):
    git = calc_hub.repo.git
    released = git(
        "-c",
        "user.name=A",
        "-c",
        "user.email=a@example.com",
        "commit-tree",
        "-m1.4",
        "-ptrunk",
        "trunk^{tree}",
    )
    git("branch", RELEASE, released)
    trunk = calc_hub.repo.tip("trunk")
    connect()
    thread = ship(slack, f"TASK-7 base:{RELEASE}")
    approve_plan(thread)
    thread.says("is ready for a person to review")
    (pull,) = calc_hub.pulls
    assert (pull.base, git("rev-parse", f"{pull.sha}^")) == (RELEASE, released)
    assert (calc_hub.repo.tip(RELEASE), calc_hub.repo.tip("trunk")) == (released, trunk)


@pytest.mark.long
def test_plan_again_keeps_the_base(slack, start, folder, released, ship_model, claude, script):
    claude.answer = lambda r: ship_model(r) if r.tools or r.title == "ClarifierReply" else script(r)
    ship_model.will("planner", PYTHON.plan(goal="Numbers are doubled with time to spare."))
    start(config=configured(slack, {"path": folder}))
    slower, meeting = "The export must finish within 90 seconds.", slack.meeting()
    meeting.click(slack.ana, "Approve", TIMELY)
    meeting.card(TIMELY, "Approved")
    thread = ship(slack, f"REQ-001 base:{RELEASE}")
    status(thread, "Review PLAN-001")
    meeting.click(slack.ana, "Edit", TIMELY)
    assert slack.ana.submit({"Statement": slower}) == {}
    meeting.click(slack.ana, "Approve", slower)
    slack.ana.click(thread.says("Planning again keeps its thread"), "Plan again from REQ-001")
    thread.says("with time to spare")
    approve_plan(thread)
    thread.says("is ready for a person to review")
    assert repos.git(folder, "rev-parse", f"{branches(folder)[0]}^") == released


@pytest.mark.long
def test_the_terminal_takes_a_base(tmp_path, folder, released, ship_model, claude):
    key = {"ANTHROPIC_API_KEY": "sk-ant-dummy", "ANTHROPIC_BASE_URL": claude.url}
    command = (tmp_path, "ship", "Add double.", "--repo", folder, "--base")
    refused = countersign(*command, "release/9", **key)
    assert (refused.returncode, "no branch called" in refused.stderr, claude.requests) == (1, True, [])
    assert countersign(*command, RELEASE, stdin="y\n", **key).returncode == 0
    assert repos.git(folder, "rev-parse", f"{branches(folder)[0]}^") == released
