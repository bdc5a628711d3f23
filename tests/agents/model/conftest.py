import pytest

from evals.messages_api import MessagesApi
from tests.agents.model.bench import ToolLoop
from tests.agents.model.door import GOOD, Client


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
