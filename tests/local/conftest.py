import pytest
from slack_sdk import WebClient

from tests.support.bolt_app import BoltApp


@pytest.fixture
def client(workspace, server):
    return WebClient(workspace.bot_token, server.api_url, retry_handlers=[])


@pytest.fixture
def ana(workspace):
    return workspace.add_user("Ana")


@pytest.fixture
def ben(workspace):
    return workspace.add_user("Ben")


@pytest.fixture
def channel(workspace, ana, ben):
    return workspace.add_channel("team", members=[ana, ben])


@pytest.fixture
def bolt_app(workspace, server):
    with BoltApp(workspace, server).on_socket() as bolt_app:
        yield bolt_app
