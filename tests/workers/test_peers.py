"""Two workers' shares of one PostgreSQL database, in one process."""

import threading
import time
from contextlib import ExitStack, closing
from queue import Queue

import psycopg
import pytest
from sqlalchemy import select

from bot import peers
from bot.settings import BadSettings, Config
from bot.store.backend import BadDatabase
from bot.store.database import Database
from bot.store.tables import CounterRow


class Member:
    def __init__(self, stack, url):
        self.database, self.lost = stack.enter_context(closing(Database(url))), threading.Event()
        self.coordinator = stack.enter_context(self.database.join(self.lost.set))


@pytest.fixture
def pair(postgres_url):
    with ExitStack() as stack:
        yield Member(stack, postgres_url), Member(stack, postgres_url)


def end_sessions(url, where, *values):
    with psycopg.connect(url, autocommit=True) as connection:
        query = f"SELECT pid FROM pg_stat_activity WHERE datname = current_database() AND {where}"
        others = {pid for (pid,) in connection.execute(query, values)} - {connection.info.backend_pid}
        assert others
        for pid in others:
            connection.execute("SELECT pg_terminate_backend(%s, 10000)", [pid])


def test_a_lock_has_one_holder_and_news_reaches_each_worker_once(pair):
    one, other = (member.coordinator for member in pair)
    heard = {one: Queue(), other: Queue()}
    for coordinator, queue in heard.items():
        coordinator.subscribe("weather", queue.put)
    with one.holding("pen"):
        assert (one.take("pen"), other.take("pen")) == (False, False)
    assert (other.leads("pen"), other.leads("pen"), one.leads("pen")) == (True, True, False)
    one.publish("weather", "rain")
    assert [queue.get(timeout=30) for queue in heard.values()] == ["rain", "rain"]
    other.publish("weather", "sun")
    assert [queue.get(timeout=30) for queue in heard.values()] == ["sun", "sun"]
    assert "workers running: 2" in pair[0].database.examine()


def test_each_run_is_in_the_share_of_one_worker_and_a_leavers_passes_on(postgres_url):
    def await_one_share_each(*crews):
        give_up = time.monotonic() + 30
        while any(sum(coordinator.has_share(run) for coordinator in crews) != 1 for run in range(12)):
            assert time.monotonic() < give_up
            time.sleep(0.05)

    with ExitStack() as staying:
        with ExitStack() as leaving:
            first, second = (
                Member(leaving, postgres_url).coordinator,
                Member(staying, postgres_url).coordinator,
            )
            await_one_share_each(first, second)
            assert first.has_share(1) != first.has_share(2)
        await_one_share_each(second)


def test_a_worker_that_the_server_has_given_up_can_write_nothing(pair, postgres_url):
    gone, other = pair
    assert gone.coordinator.take("pen") and other.coordinator.is_alive(gone.coordinator.me)
    holds = "SELECT pid FROM pg_locks WHERE (classid::bigint << 32 | objid::bigint) = hashtextextended(%s, 0)"
    end_sessions(postgres_url, f"pid IN ({holds})", "pen")
    assert (other.coordinator.is_alive(gone.coordinator.me), other.coordinator.take("pen")) == (False, True)
    with pytest.raises(BadDatabase, match="taken"), gone.database.write() as session:
        session.add(CounterRow(prefix="REQ", last=1))
    with other.database.write() as session:
        assert session.scalars(select(CounterRow)).all() == []
    assert (gone.lost.is_set(), other.lost.is_set()) == (True, False)


def test_a_thread_that_outlasts_its_worker_does_not_end_the_process(postgres_url):
    with ExitStack() as stack:
        member = Member(stack, postgres_url)
    with pytest.raises(psycopg.Error):
        member.coordinator.publish("steps")
    assert not member.lost.is_set()


def test_a_pooled_connection_that_has_died_is_replaced(postgres_url):
    with closing(Database(postgres_url)) as database:
        end_sessions(postgres_url, "true")
        with database.write() as session:
            assert session.scalars(select(CounterRow)).all() == []


def test_workers_that_are_set_up_differently_both_say_so(pair, settings, caplog):
    one, other = (member.coordinator for member in pair)
    peers.compare(one, settings)
    answered = threading.Event()
    peers.compare(other, settings.model_copy(update={"config": Config(slots=1), "anthropic_api_key": None}))
    other.subscribe("over", lambda _: answered.set())
    one.subscribe("over?", lambda _: one.publish("over"))
    other.publish("over?")
    assert answered.wait(30)
    differ = "differ in countersign.toml, whether ANTHROPIC_API_KEY is set. Set them up alike."
    assert set(caplog.messages) == {
        f"This worker and {coordinator.me} {differ}" for coordinator in (one, other)
    }


@pytest.mark.parametrize(
    ("address", "cause"),
    [
        ("ana:hunter2@127.0.0.1:{port}/absent", "does not exist"),
        ("127.0.0.1:{port}/absent?password=hunter2", "does not exist"),
        ("ana:my@hunter2@127.0.0.1:{port}/absent", "Write it as %40"),
        ("ana:hunter2/absent", "port that is not a number"),
    ],
)
def test_a_bad_address_is_refused_without_its_password(postgres_server, settings, address, cause):
    url = f"postgresql://{address.format(port=postgres_server.port)}"
    settings = type(settings)(**dict(settings) | {"database_url": url})
    with pytest.raises((BadDatabase, BadSettings), match=cause) as refusal:
        Database(settings.bot_database)
    assert "hunter2" not in f"{refusal.value} {settings!r} {settings}"


def test_a_database_that_cannot_hold_every_language_is_refused(postgres_server):
    with (
        postgres_server.database(like="template0 ENCODING LATIN1") as name,
        pytest.raises(BadDatabase, match="not in UTF-8"),
    ):
        Database(postgres_server.url(name))
