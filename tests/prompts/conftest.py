import pytest

from tests.databases import engine_for
from tests.prompts.studio import Studio, configured
from tests.slack.conftest import office, start

__all__ = ["office", "start"]


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "wordings").mkdir()
    return tmp_path / "wordings"


@pytest.fixture
def studio(settings, folder, claude):
    with engine_for(configured(settings, prompts=folder)) as engine:
        yield Studio(engine, folder, claude)


@pytest.fixture
def keyless(settings, folder, claude):
    settings = configured(settings, prompts=folder).model_copy(update={"anthropic_api_key": None})
    with engine_for(settings) as engine:
        yield Studio(engine, folder, claude)
