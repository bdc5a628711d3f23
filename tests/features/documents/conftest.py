from dataclasses import replace

import pytest

from agents.architecture.drift_detector import drift_detector
from agents.records.adr import Adr
from agents.records.inquiry import Inquiry
from agents.records.meeting import Meeting
from bot.routes import ROUTING
from bot.routing import Approved
from tests.features.documents.team_documents import FILES, DocumentScript
from tests.support.publishing import routing
from tests.support.questions import AnswerScript
from tests.support.standins.github import GitHubStandIn


@pytest.fixture
def script():
    return DocumentScript()


@pytest.fixture
def hub(repository):
    with GitHubStandIn() as hub:
        hub.add_repo("acme/api", repository.path)
        yield hub


@pytest.fixture
def team_with(start_team, repository, claude, script):
    """Starts a project whose repository has the team's documents, and gets its records unless told not to."""
    repository.push(FILES)
    claude.answer = AnswerScript(script)
    usual = routing().routes
    drafters, checkers = usual[Meeting]
    more = {trigger: ROUTING.routes[trigger] for trigger in (Approved(Adr), Inquiry)}
    routes = replace(ROUTING, routes={**usual, **more, Meeting: [drafters, (*checkers, drift_detector)]})

    def team_with(hub=None, patterns=("docs/product/*.md",), publish_to="api", **how):
        source = {"github": "acme/api"} if hub else {"path": repository.path}
        repositories = {"api": source | {"requirement_documents": patterns}}
        project = {"channels": ["C1", "C2"], "repositories": repositories, "publish_to": publish_to}
        return start_team(routes, {"app": project}, hub=hub, **how)

    return team_with


@pytest.fixture
def team(team_with):
    return team_with()
