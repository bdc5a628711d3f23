import pytest

from tests.engine.driver import driving
from tests.toys import Parcel, toy_routing


@pytest.fixture
def upload(settings):
    with driving(settings) as upload:
        yield upload


@pytest.fixture
def routing(journal):
    return toy_routing(journal)


@pytest.fixture
def post(routing):
    return routing.writes[Parcel]


@pytest.fixture
def toys(settings, routing):
    with driving(settings, routing) as upload:
        yield upload
