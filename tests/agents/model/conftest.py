import pytest

from evals.messages_api import MessagesApi
from tests.agents.model.client import GOOD, Client
from tests.agents.model.tool_loop import ToolLoop


@pytest.fixture
def api():
    with MessagesApi(lambda request: GOOD) as api:
        yield api


@pytest.fixture
def client(api):
    return Client(api.url)


@pytest.fixture
def loop(client):
    return ToolLoop(client)
