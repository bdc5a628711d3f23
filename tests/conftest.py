import os
import shutil
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("quick")

INHERITED = ("ANTHROPIC_", "SLACK_", "GITHUB_", "JIRA_", "COUNTERSIGN_", "DATABASE_URL", "DBOS")
for name in list(os.environ):
    if name.startswith(INHERITED) or name.lower().endswith("_proxy"):
        del os.environ[name]


@pytest.fixture(scope="session")
def corpus():
    """Real exports and labelled meetings, kept beside the checkout under their own licences."""
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("needs the public corpus in ../shared/data")
    return folder


@pytest.fixture(scope="session")
def chromium():
    for name in ("chromium", "chromium-browser", "google-chrome"):
        if path := shutil.which(name):
            return path
    missing = pytest.fail if os.environ.get("CI") else pytest.skip
    return missing("needs Chromium on PATH: apt-get install chromium")
