import pytest

from bot.features.tickets.filing import Filing
from tests.support.tickets import NAMES, THREAD, TicketScript, routing


@pytest.fixture
def script():
    return TicketScript()


@pytest.fixture(autouse=True)
def no_wait_after_a_lost_answer(monkeypatch):
    monkeypatch.setattr(Filing, "timeout", 0)


@pytest.fixture
def team_with(start_team):
    def team_with(project, site=None, hub=None, others=None, **changes):
        projects = {"app": {"channels": ["C1"], **project}, **(others or {})}
        team = start_team(routing(), projects, site, hub, **changes)
        team.frontend.link, team.frontend.names = THREAD, NAMES
        return team

    return team_with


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
