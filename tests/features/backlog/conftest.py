import pytest
from pydantic import SecretStr

from bot.features.tickets.filing import Filing
from bot.store import embedding
from evals.scenarios import fake_similarity
from tests.support.tickets import TicketScript, routing


@pytest.fixture
def script():
    return TicketScript()


@pytest.fixture
def team_with(start_team, site, linear, monkeypatch):
    """Starts a project of the channels C1 and C2, in which shared words make texts alike."""
    monkeypatch.setattr(Filing, "timeout", 0)
    embedding.provide(fake_similarity.NAME, fake_similarity.SharedWords())

    def team_with(hub=None, others=None, model=fake_similarity.NAME, **project):
        projects = {"app": {"channels": ["C1", "C2"], **project}, **(others or {})}
        on_linear = {"linear_api_url": linear.url, "linear_api_key": SecretStr(linear.token)}
        return start_team(routing(), projects, site, hub, {"similarity_model": model}, **on_linear)

    return team_with


@pytest.fixture
def team(team_with):
    return team_with(jira="TASK")
