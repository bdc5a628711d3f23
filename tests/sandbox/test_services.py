"""Real PostgreSQL and Redis, inside the sandbox."""

from functools import partial
from pathlib import Path

import pytest

from agents.base import Unworkable
from bot.sandbox.conventions.declared_services import servers
from bot.sandbox.services import Server
from bot.settings import SandboxConfig
from tests.support import repos
from tests.support.tools import need

WORKFLOW = """
on: push
env:
  NAME: shop_test
jobs:
  test:
    services:
      db:
        image: postgres:${{ matrix.postgres }}
        env:
          POSTGRES_USER: Shop's
          POSTGRES_PASSWORD: p@ss word
          POSTGRES_DB: ${{ env.NAME }}
    steps:
      - uses: someone/redis-action@v1
        with:
          redis-password: sesame
"""


@pytest.fixture
def programs():
    need("pg_ctlcluster", "postgresql")
    need("redis-server", "redis-server")


def running(text):
    """Return the processes whose command line holds this text."""
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        try:
            found += [process] if text.encode() in (process / "cmdline").read_bytes() else []
        except OSError:
            continue
    return found


def test_declared_services_keep_their_data_for_one_checkout_and_end_with_each_command(project, programs):
    repo, base = project({".github/workflows/ci.yml": WORKFLOW})
    with repo.checkout(base, base.commit) as checkout:
        login = checkout.run("psql $DATABASE_URL -Atc 'select current_user, current_database()'")
        assert login.output == "Shop's|shop_test\n"
        other = checkout.run("PGPASSWORD=any psql -U postgres -h 127.0.0.1 -qc 'create table t (a int)'")
        assert (other.code, other.output) == (0, "")
        redis = "redis-cli --no-auth-warning -a $REDIS_PASSWORD"
        assert checkout.run(f"{redis} set a 1; exit 7").code == 7
        assert checkout.run(f"psql -Atc 'select count(*) from t'; {redis} get a").output == "0\n1\n"
        assert checkout.changed() == []
    with repo.checkout(base, base.commit) as checkout:
        assert checkout.run(f"psql -Atc \"select to_regclass('t')\"; {redis} dbsize").output == "\n0\n"


def test_a_killed_command_leaves_no_server_and_the_next_has_one(open_checkout, programs, tmp_path):
    env = {
        "REDIS_PASSWORD": tmp_path.parent.name + tmp_path.name,
        "DATABASE_URL": "postgres://me:x@localhost/mine",
    }
    checkout = open_checkout(services=["postgresql", "redis"], env=env)
    assert checkout.run("psql -qc 'create table t (a int)'; kill -KILL $PPID").code
    assert running(env["REDIS_PASSWORD"]) == []
    assert checkout.run("psql $DATABASE_URL -Atc 'select current_user, count(*) from t'").output == "me|0\n"
    checkout.run("echo nonsense >>/deps/services/postgresql/postgresql.conf")
    ran = checkout.run("echo ran")
    assert (
        ran.code
        and ran.output.startswith("The postgresql service did not start")
        and "ran\n" not in ran.output
    )


@pytest.fixture
def without_redis(tmp_path, home):
    (server := tmp_path / "kit/bin/redis-server").parent.mkdir(parents=True)
    server.write_text("#!/bin/sh\necho 'no libssl' >&2; exit 127")
    server.chmod(0o755)
    need("bwrap", "bubblewrap")
    path = repos.make_repo(tmp_path / "shop", {"compose.yml": "services: {cache: {image: redis}}"})
    return partial(repos.repository, path, home, sandbox=SandboxConfig(toolchains=[tmp_path / "kit"]))


def test_a_server_that_does_not_run_gives_the_cause_and_what_to_install(without_redis):
    repo = without_redis()
    with pytest.raises(Unworkable, match=r"no libssl.*apt-get install redis-server.*`services = \[\]`"):
        repo.checkout(base := repo.latest(), base.commit).__enter__()


def test_configured_checks_run_without_a_missing_server_unless_it_is_configured_too(without_redis):
    repo = without_redis(checks=["true"])
    with repo.checkout(base := repo.latest(), base.commit) as checkout:
        assert checkout.run("echo ${REDIS_URL-none}").output == "none\n"
    with pytest.raises(Unworkable, match="needs the redis service"):
        without_redis(checks=["true"], services=["redis"]).checkout(base, base.commit).__enter__()


COMPOSE = """
x-database: &database
  image: registry.example:5000/postgis/postgis:16-3.4
services:
  db:
    <<: *database
    env_file: [./db.env]
    environment:
      - POSTGRES_PASSWORD=${SECRET:?unset}
      - POSTGRES_DB=${NAME:-shop}
  cache:
    image: redis:7-alpine
    command: [redis-server, --requirepass, $SECRET]
  exporter:
    image: prometheuscommunity/postgres-exporter
"""
DECLARED = {"docker-compose.yml": COMPOSE, ".env": 'SECRET="0123"\n', "db.env": "POSTGRES_USER=owner"}


@pytest.mark.parametrize(
    ("files", "configured", "expected"),
    [
        (DECLARED, None, [Server("postgresql", "owner", "0123", "shop"), Server("redis", password="0123")]),
        (DECLARED, ["redis"], [Server("redis", password="0123")]),
        (
            DECLARED | {".github/workflows/a.yml": "jobs: {a: {services: {cache: {image: redis}}}}"},
            ["redis"],
            [Server("redis"), Server("redis", password="0123")],
        ),
        (DECLARED, [], []),
        ({}, ["redis"], [Server("redis")]),
        ({"examples/compose.yml": COMPOSE}, None, []),
        (
            {"compose.yml": "services: [", ".github/workflows/a.yml": "jobs: {a: {steps: [1], services: 2}}"},
            None,
            [],
        ),
        (
            {".github/workflows/a.yml": WORKFLOW.replace("Shop's", "${{ secrets.USER }}")},
            ["postgresql"],
            [Server("postgresql", "", "p@ss word", "shop_test")],
        ),
    ],
)
def test_what_a_repository_declares(files, configured, expected):
    assert servers(repos.tree(files), configured, {}) == expected
