import pytest

from evals.messages_api import MessagesApi
from tests.agents.model.bench import Bench
from tests.agents.model.door import GOOD, Door


@pytest.fixture
def api():
    with MessagesApi(lambda request: GOOD) as api:
        yield api


@pytest.fixture
def door(api):
    return Door(api.url)


@pytest.fixture
def bench(door):
    return Bench(door)
