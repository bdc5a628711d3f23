import pytest

from tests.support.databases import engine_for
from tests.support.prompts import Studio, configured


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
