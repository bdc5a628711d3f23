"""A real PostgreSQL server, with a new database for each test."""

from contextlib import closing

import pytest

from bot.store.database import Database
from evals import postgres
from tests.tools import missing


@pytest.fixture(scope="session")
def postgres_server():
    if not postgres.programs():
        missing("PostgreSQL: apt-get install postgresql")
    with postgres.server(*postgres.HASTE) as server:
        yield server


@pytest.fixture(scope="session")
def postgres_template(postgres_server):
    with postgres_server.database() as name:
        with closing(Database(postgres_server.url(name))):
            pass
        yield name


@pytest.fixture
def postgres_url(postgres_server, postgres_template):
    with postgres_server.database(like=postgres_template) as name:
        yield postgres_server.url(name)


@pytest.fixture
def bare_postgres_url(postgres_server):
    """With no tables yet."""
    with postgres_server.database() as name:
        yield postgres_server.url(name)
