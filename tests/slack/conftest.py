from contextlib import ExitStack

import pytest
from pydantic import SecretStr

from bot import app
from bot.local import serve
from tests.ship.sketches import Crew
from tests.slack.office import Office
from tests.slack.process import Process
from tests.slack.shipping import PYTHON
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
        workspace = office.workspace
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
        yield start


@pytest.fixture
def bot(start):
    start()


@pytest.fixture
def thread(office, bot):
    return office.meeting()


@pytest.fixture
def process(office, tmp_path, claude):
    process = Process(office, tmp_path, claude)
    yield process
    process.kill()


@pytest.fixture
def crew(claude):
    """Scripted to ship the Python job, unless a test says otherwise."""
    need("bwrap", "bubblewrap")
    claude.answer = crew = Crew()
    crew.will("planner", PYTHON.plan())
    crew.will("implementer", PYTHON.red, PYTHON.green())
    return crew
