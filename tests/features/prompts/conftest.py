import pytest

from tests.support.prompts import PromptFolder


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "wordings").mkdir()
    return tmp_path / "wordings"


@pytest.fixture
def prompts_with(start_team, folder, claude):
    projects = {"shop": {"channels": ["C1", "C2"], "prompts": folder}}
    return lambda **changes: PromptFolder(start_team(projects=projects, **changes).engine, folder, claude)


@pytest.fixture
def prompt_folder(prompts_with):
    return prompts_with()


@pytest.fixture
def keyless(prompts_with):
    return prompts_with(anthropic_api_key=None)
