"""Nothing is created outside but through the ledger, and no step starts a run."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from agents.base import Failure
from agents.records.meeting import Meeting
from bot.engine.ledger import Ledger, WriteRequest
from bot.guards import BrokenConvention, require_ledger_write
from bot.integrations.git.mirror import Mirror, Remote
from bot.integrations.github.api import GitHubApi
from bot.integrations.jira.api import JiraApi
from bot.local import serve
from bot.routing import Routing
from bot.slack.api import Api
from bot.slack.blocks import notice
from bot.store.database import Database
from bot.store.tables import RunRow
from tests.support.repos import git, make_repo
from tests.support.runs import driving
from tests.support.standins.github import GitHubStandIn
from tests.support.standins.jira import JiraStandIn
from tests.support.toys import agent


def refused():
    return pytest.raises(BrokenConvention, match="in a Write that is listed in bot/routes")


@pytest.fixture
def ledger(settings):
    with closing(Database(f"sqlite:///{settings.home / 'bot.db'}")) as database:
        yield Ledger(database)


@pytest.fixture
def api(workspace):
    with serve(workspace) as server:
        yield Api(workspace.bot_token, server.api_url)


def test_slack_gets_no_post_file_or_reaction_from_outside_the_ledger(workspace, api):
    channel = workspace.add_channel("team").id
    for send in (
        lambda: api.call("chat.postMessage", channel=channel, text="Hello"),
        lambda: api.client.chat_postMessage(channel=channel, text="Hello"),
        lambda: api.posting("key", channel, None, notice("Hello")).send("1-marker"),
        lambda: api.call("files.getUploadURLExternal", filename="plan.md", length=4),
        lambda: api.upload(f"{workspace.team.url}upload/F1", b"Plan"),
        lambda: api.call("files.completeUploadExternal", files=[{"id": "F1"}], channel_id=channel),
        lambda: api.call("reactions.add", channel=channel, timestamp="1.1", name="eyes"),
    ):
        with refused():
            send()
    assert workspace.calls == []


def test_a_post_takes_the_ledger_and_an_update_a_deletion_or_an_ephemeral_message_does_not(
    workspace, api, ledger
):
    ana = workspace.add_user("Ana")
    channel = workspace.add_channel("team", members=[ana]).id
    ts = ledger.create(api.posting("key", channel, None, notice("Hello"))).receipt
    api.call("chat.update", channel=channel, ts=ts, text="Goodbye")
    assert [message.words for message in workspace.messages(channel)] == ["Goodbye"]
    api.delete(channel, ts)
    api.post_ephemeral(channel, None, ana.id, notice("Only for you"))
    assert (workspace.messages(channel), len(ana.ephemerals)) == ([], 1)


@pytest.mark.parametrize("verb", ["POST", "PUT", "PATCH", "DELETE"])
def test_github_and_jira_get_no_write_from_outside_the_ledger(verb):
    with GitHubStandIn() as hub, JiraStandIn(cloud=True) as site:
        with refused():
            GitHubApi(hub.url, hub.token, "acme/api").send(verb, "/issues", "write", {"title": "Hello"})
        with refused():
            JiraApi(site.url, site.email, site.token).send(verb, "issue", "write", {"fields": {}})
        assert hub.requests == site.requests == []


def test_a_push_takes_the_ledger_and_a_check_of_the_right_to_push_does_not(tmp_path, ledger):
    path = make_repo(tmp_path / "project", {"a.txt": "one\n"})
    mirror = Mirror(tmp_path / "mirror", Remote(str(path)))
    mirror.require_right_to_push()
    base = mirror.latest()
    commit = mirror.commit_files(base.commit, {"b.txt": "two\n"}, "Add a file")

    def push(marker):
        mirror.push(commit, "topic", base)
        return commit

    with refused():
        push("1-marker")
    assert git(path, "branch", "--list", "topic") == ""
    ledger.create(WriteRequest("key", push, lambda marker: None, 0, True))
    assert git(path, "rev-parse", "topic") == commit


def send(marker=None):
    require_ledger_write("A test")
    return "receipt"


def test_the_ledger_may_send_when_it_looks_for_a_lost_answer_and_when_it_updates(ledger):
    def lose_the_answer(marker):
        raise TimeoutError

    intent = ledger.create(WriteRequest("key", lose_the_answer, send, 0, True))
    ledger.update(intent, "revised", lambda: f"new {send()}")
    assert intent.receipt == "new receipt"


def test_a_write_lets_no_other_thread_send_and_nothing_after_it(ledger):
    def fail(marker):
        with ThreadPoolExecutor() as pool:
            raise Failure(repr(pool.submit(send).exception()))

    with pytest.raises(Failure, match="BrokenConvention"):
        ledger.create(WriteRequest("key", fail, lambda marker: None, 0, True))
    with refused():
        send()


def test_a_step_that_starts_a_run_fails_and_starts_none(settings, caplog):
    starter = agent("starter", (), lambda meeting, ctx: upload(go=False) and [])
    with driving(settings, Routing({Meeting: [starter]}, {})) as upload:
        run = upload()
        assert (run.steps, len(run.rows(RunRow))) == ({"starter": "failed"}, 1)
    assert "BrokenConvention" in caplog.text
