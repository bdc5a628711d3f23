import pytest

from evals.messages_api import MessagesApi
from tests.support.meeting_route import Room


@pytest.fixture
def room(tmp_path):
    room = Room(tmp_path)
    with MessagesApi(room.answer) as room.api:
        yield room
