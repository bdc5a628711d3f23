import pytest

from evals.messages_api import MessagesApi
from tests.support.meeting_route import MeetingRoute


@pytest.fixture
def route(tmp_path):
    route = MeetingRoute(tmp_path)
    with MessagesApi(route.answer) as route.api:
        yield route
