import re
import tomllib
from pathlib import Path

import pytest

from bot.settings import Config
from evals.reference import page

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def test_the_reference_is_current():
    assert (ROOT / "docs" / "reference.md").read_text("utf-8") == page() + "\n", "Run make docs."


def test_the_sample_configurations_are_valid():
    manual = "".join(path.read_text("utf-8") for path in PAGES)
    samples = re.findall(r"```toml\n(.*?)```", manual, re.S)
    assert samples
    for sample in samples:
        assert Config.model_validate(tomllib.loads(sample)).projects, sample


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_links_lead_to_files_that_exist(path):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", path.read_text("utf-8"))
    assert [target for target in targets if not (path.parent / target).exists()] == []
