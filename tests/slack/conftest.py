from contextlib import ExitStack

import pytest
import time_machine
from pydantic import SecretStr

from bot import app
from bot.local import serve
from tests import repos
from tests.ship.sketches import Coordinator
from tests.slack.office import Office
from tests.slack.process import Process
from tests.slack.shipping import PYTHON, configured
from tests.standins.github import GitHubStandIn
from tests.standins.jira import JiraStandIn
from tests.tools import need


@pytest.fixture
def office():
    office = Office()
    with serve(office.workspace) as office.server:
        yield office
    malformed = [call for call in office.workspace.calls if call.details or "blocks" in call.outcome]
    assert malformed == []


@pytest.fixture
def start(office, settings):
    """Starts, or restarts, the real bot in the office's workspace."""

    def start(http=False, **changes):
        stack.close()
        # After a jump of the clock, Slack's client takes its socket for dead and drops it.
        workspace, http = office.workspace, http or time_machine.escape_hatch.is_travelling()
        changes |= {"slack_api_url": office.server.api_url, "slack_bot_token": SecretStr(workspace.bot_token)}
        if http:
            changes["slack_signing_secret"] = SecretStr(workspace.signing_secret)
        else:
            changes["slack_app_token"] = SecretStr(workspace.app_token)
        address = stack.enter_context(app.running(settings.model_copy(update=changes), port=0))
        if http:
            workspace.deliver_to(address)
        office.wait(lambda: workspace.connected)
        return address

    with ExitStack() as stack:
        start.stop = stack.close
        yield start


@pytest.fixture
def bot(start):
    start()


@pytest.fixture
def thread(office, bot):
    return office.meeting()


@pytest.fixture
def process(office, tmp_path, claude, database_url):
    process = Process(office, tmp_path, claude)
    process.variables["DATABASE_URL"] = database_url or ""
    yield process
    process.kill()


@pytest.fixture
def coordinator(claude):
    """Scripted to ship the Python job, unless a test says otherwise."""
    need("bwrap", "bubblewrap")
    claude.answer = coordinator = Coordinator()
    coordinator.will("planner", PYTHON.plan())
    coordinator.will("implementer", PYTHON.red, PYTHON.green())
    return coordinator


@pytest.fixture
def hub(tmp_path):
    repos.git(tmp_path, "clone", "--bare", repos.make_repo(tmp_path / "calc", PYTHON.files), "calc.git")
    with GitHubStandIn() as hub:
        hub.repo = hub.add_repo("acme/calc", tmp_path / "calc.git")
        yield hub


@pytest.fixture
def jira():
    with JiraStandIn() as jira:
        jira.add_issue("TASK-7", "Doubling", "We need double().", comments=[("Dana", "Negatives too.")])
        jira.add_issue("HR-1", "Salaries")
        yield jira


@pytest.fixture
def connect(office, start, hub, jira, coordinator, claude, script):
    claude.answer = lambda r: coordinator(r) if r.tools or r.title == "ClarifierReply" else script(r)

    def connect(source=None, channels=(), poll_seconds=0.3, more=None, **changes):
        project = {"jira": "TASK", "jira_transition": "In Review", "channels": [office.channel.id, *channels]}
        project |= more or {}
        return start(
            config=configured(
                office, {"github": "acme/calc", **(source or {})}, project, poll_seconds=poll_seconds
            ),
            github_api_url=hub.url,
            github_token=SecretStr(hub.token),
            jira_url=jira.url,
            jira_email=jira.email,
            jira_token=SecretStr(jira.token),
            **changes,
        )

    return connect
