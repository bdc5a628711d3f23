from contextlib import ExitStack

import pytest

from bot.features.tickets.filing import Filing
from tests.support.databases import engine_for
from tests.support.tickets import Team, Wording, connected, routing


@pytest.fixture
def script():
    return Wording()


@pytest.fixture(autouse=True)
def no_wait_after_a_lost_answer(monkeypatch):
    monkeypatch.setattr(Filing, "timeout", 0)


@pytest.fixture
def team_with(settings):
    def team_with(project, site=None, hub=None, offline=False, others=None):
        projects = {"app": {"channels": ["C1"], **project}, **(others or {})}
        keyless = {"anthropic_api_key": None} if offline else {}
        ready = connected(settings, projects, site, hub).model_copy(update=keyless)
        return Team(stack.enter_context(engine_for(ready, routing())))

    with ExitStack() as stack:
        yield team_with


@pytest.fixture
def team(team_with, site):
    """On Jira."""
    return team_with({"jira": "TASK"}, site)


@pytest.fixture
def on_github(team_with, hub):
    hub.repos["acme/api"].assignable = ("bolind",)
    return team_with(
        {"repositories": {"api": {"github": "acme/api"}}, "accounts": {"UBO": "bolind"}}, hub=hub
    )
