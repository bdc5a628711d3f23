from contextlib import ExitStack
from dataclasses import replace

import pytest

from bot.settings import Config
from bot.store import embedding
from tests.databases import engine_for
from tests.memory.meetings import MEETINGS_ONLY, Frontend, Recall, Team
from tests.tools import missing


@pytest.fixture(scope="session", autouse=True)
def model_folder():
    """The default model's files, which the first run downloads."""
    try:
        return embedding.load(Config().similarity_model).model._model_dir
    except embedding.DownloadFailed as fault:
        return missing(f"the similarity model. {fault}")


@pytest.fixture
def script():
    return Recall()


@pytest.fixture
def team_with(settings, claude):
    with ExitStack() as stack:

        def team_with(model=None, **changes):
            changes |= {"config": Config(similarity_model=str(model))} if model else {}
            engine = stack.enter_context(engine_for(settings.model_copy(update=changes), MEETINGS_ONLY))
            return Team(replace(engine, frontend=Frontend()), claude)

        yield team_with


@pytest.fixture
def team(team_with):
    return team_with()
