import logging
import os
import shutil
from contextlib import closing
from pathlib import Path

import hypothesis
import pytest

from bot.guards import ledger_write
from bot.settings import Settings
from bot.store.database import Database
from evals.messages_api import MessagesApi
from tests.support import speedups
from tests.support.meeting import Script
from tests.support.tools import missing
from tests.support.toys import Journal

hypothesis.settings.register_profile("quick", derandomize=True, deadline=None, max_examples=60, database=None)
hypothesis.settings.load_profile("quick")

INHERITED = (
    "ANTHROPIC_",
    "AWS_",
    "CLOUD_ML_",
    "GOOGLE_",
    "SLACK_",
    "GITHUB_",
    "JIRA_",
    "LINEAR_",
    "COUNTERSIGN_",
    "DATABASE_URL",
    "DBOS",
)
for name in list(os.environ):
    if name.startswith(INHERITED) or name.lower().endswith("_proxy"):
        del os.environ[name]

# DBOS would keep the standard error of the first test that starts it, and flush it once it is closed.
logging.getLogger("dbos").addHandler(logging.NullHandler())

pytest_plugins = [
    f"tests.support.fixtures.{name}"
    for name in ("engine", "postgres", "repositories", "services", "ship", "slack")
]


def pytest_addoption(parser):
    parser.addoption("--postgres", action="store_true", help="Use PostgreSQL in place of SQLite.")


def pytest_generate_tests(metafunc):
    both = metafunc.definition.get_closest_marker("both_databases")
    if both and "database_url" in metafunc.fixturenames and not metafunc.config.getoption("postgres"):
        metafunc.parametrize("database_url", ["sqlite", "postgres"], indirect=True)


def pytest_runtest_setup(item):
    if item.get_closest_marker("sqlite") and item.config.getoption("postgres"):
        pytest.skip("is about SQLite itself")


def pytest_collection_finish():
    speedups.share_compiled_statements()
    speedups.collect_less()


@pytest.fixture(scope="session")
def migrated(tmp_path_factory):
    """An empty database, as copying one is much quicker than migrating."""
    with closing(Database(f"sqlite:///{tmp_path_factory.mktemp('empty')}/empty.db")) as database:
        return Path(database.name)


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
    return missing("Chromium on PATH: apt-get install chromium")


@pytest.fixture
def script():
    return Script()


@pytest.fixture
def claude(script):
    with MessagesApi(script) as api:
        yield api


@pytest.fixture
def database_url(request):
    """None for SQLite in the data folder. `--postgres` or `both_databases` gives a database on a server."""
    on_server = request.config.getoption("postgres") or getattr(request, "param", None) == "postgres"
    return request.getfixturevalue("postgres_url") if on_server else None


@pytest.fixture
def settings(tmp_path, claude, migrated, database_url):
    """With a key. Slack's address is a closed loopback port until a test gives it a workspace."""
    (tmp_path / "home").mkdir(exist_ok=True)
    for name in ("bot.db", "terminal.db"):
        shutil.copy(migrated, tmp_path / "home" / name)
    return Settings(
        home=tmp_path / "home",
        database_url=database_url,
        slack_api_url="http://127.0.0.1:9/api/",
        slack_updates_per_minute=10_000,
        countersign_owner_messages="off",  # Or what is posted would depend on the hour.
        github_api_url="http://127.0.0.1:9",
        linear_api_url="http://127.0.0.1:9",
        anthropic_base_url=claude.url,
        anthropic_api_key="sk-ant-dummy",
    )


@pytest.fixture
def as_the_ledger():
    """Lets a test of a transport send for itself."""
    with ledger_write():
        yield


@pytest.fixture
def journal(tmp_path):
    return Journal(tmp_path / "journal")
