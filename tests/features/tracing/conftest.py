import pytest

from bot.queries.memory import ProjectMemory


@pytest.fixture
def memory(engine):
    return ProjectMemory(engine, "C1")
