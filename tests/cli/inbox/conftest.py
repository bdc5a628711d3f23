import pytest

from bot.settings import Config
from bot.store import embedding
from tests.cli.inbox.meetings import Comparing
from tests.support.tools import missing


@pytest.fixture(scope="session")
def similarity():
    try:
        embedding.load(Config().similarity_model)
    except embedding.DownloadFailed as fault:
        missing(f"the similarity model. {fault}")


@pytest.fixture
def script():
    return Comparing()
