import pytest

from tests.support.runs import driving
from tests.support.toys import Parcel, toy_routing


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
