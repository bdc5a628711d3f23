from contextlib import ExitStack
from dataclasses import replace

import pytest

from agents.architecture.adr_writer import adr_writer
from agents.architecture.diagram_updater import diagram_updater
from agents.architecture.drift_detector import drift_detector
from agents.records.adr import Adr
from agents.records.meeting import Meeting
from agents.records.minutes import Decision
from agents.requirements.minutes import minutes
from agents.requirements.requirement_extractor import requirement_extractor
from bot.routes import ROUTING
from bot.routing import Approved
from tests.agents.architecture.architect import ArchitectureScript
from tests.support.repos import make_repo
from tests.support.runs import driving
from tests.support.settings import with_repositories

ARCHITECTURE_ONLY = replace(
    ROUTING,
    routes={
        Meeting: [(minutes, requirement_extractor), drift_detector],
        Approved(Decision): [adr_writer],
        Approved(Adr): [diagram_updater],
    },
)


@pytest.fixture
def script():
    return ArchitectureScript()


@pytest.fixture
def start():
    """Gives the `upload` of an engine with these settings."""
    with ExitStack() as stack:
        yield lambda settings: stack.enter_context(driving(settings, ARCHITECTURE_ONLY))


@pytest.fixture
def repo(tmp_path):
    return tmp_path / "api"


@pytest.fixture
def project(settings, repo):
    """Gives the settings of a project whose one repository holds these files."""
    return lambda files: with_repositories(settings, api={"path": make_repo(repo, files)})
