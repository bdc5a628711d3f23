import hashlib
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
import time_machine

from agents.text.credentials import kinds_in, masked
from bot.engine.run import Refused
from bot.features.tokens import tokens
from bot.store.database import Database
from bot.store.transfer import copy_to
from tests.store.contents import contents


@pytest.fixture
def team(start_team):
    return start_team()


@pytest.fixture
def ana(team):
    return team.service()


@pytest.mark.both_databases
def test_only_a_hash_is_stored_and_only_the_whole_secret_finds_it(team, ana):
    token, secret = tokens.make(ana, "laptop")
    database = team.engine.database
    assert tokens.find(database, secret).user == "ana"
    assert secret[6:] not in str(contents(database.url))
    for wrong in (secret[:-1], secret.swapcase(), "", token.hash, hashlib.sha256(b"").hexdigest()):
        with pytest.raises(tokens.BadToken, match="unknown"):
            tokens.find(database, wrong)


def test_a_token_expires_and_then_no_longer_counts_against_its_owner(team, ana):
    made = [tokens.make(ana, "")[1] for _ in range(tokens.MOST_EACH)]
    with pytest.raises(Refused, match="10 tokens already"):
        tokens.make(ana, "")
    with time_machine.travel(time.time() + tokens.LIFETIME - 60):
        assert tokens.find(team.engine.database, made[0])
    with time_machine.travel(time.time() + tokens.LIFETIME):
        with pytest.raises(tokens.BadToken, match="expired"):
            tokens.find(team.engine.database, made[0])
        new, _ = tokens.make(ana, "")
        assert [one.id for one in tokens.own(ana)] == [new.id] == [tokens.MOST_EACH + 1]
    assert len(contents(team.engine.database.url)["tokens"]) == 1


def test_only_its_owner_sees_or_revokes_a_token(team, ana):
    (first, secret), (second, _), bo = tokens.make(ana, ""), tokens.make(ana, ""), team.service(user="bo")
    assert (tokens.own(bo), tokens.revoke(bo, first.id), tokens.revoke(bo, None)) == ([], 0, 0)
    assert tokens.revoke(ana, first.id) == 1
    assert [one.id for one in tokens.own(ana)] == [second.id]
    with pytest.raises(tokens.BadToken, match="revoked"):
        tokens.find(team.engine.database, secret)
    with pytest.raises(tokens.BadToken, match="revoked"):
        tokens.count_call(team.engine.database, first)


@pytest.mark.both_databases
def test_two_workers_share_one_tokens_calls_and_the_next_minute_has_more(team, ana, monkeypatch):
    monkeypatch.setattr(tokens, "CALLS_A_MINUTE", 5)
    (_, secret), (_, another) = tokens.make(ana, ""), tokens.make(ana, "")

    def allowed(database, secret=secret):
        try:
            tokens.count_call(database, tokens.find(database, secret))
        except Refused as why:
            assert "5 calls a minute. Try again in" in str(why)
            return False
        return True

    with closing(Database(team.engine.database.url)) as other, ThreadPoolExecutor(4) as pool:
        assert sum(pool.map(allowed, [team.engine.database, other] * 6)) == 5
        assert allowed(other, another)
        with time_machine.travel(time.time() + 60):
            assert allowed(other)


def test_a_pasted_token_is_masked_even_as_another_tokens_name(ana):
    _, secret = tokens.make(ana, "")
    assert masked(f"is {secret} still good?") == "is [secret] still good?"
    assert kinds_in(secret) == ["a Countersign token"]
    assert tokens.make(ana, secret)[0].name == "[secret]"


@pytest.mark.sqlite
def test_a_token_still_works_after_a_move_to_postgresql(team, ana, bare_postgres_url, settings):
    _, secret = tokens.make(ana, "")
    copy_to(settings.home / "terminal.db", bare_postgres_url)
    with closing(Database(bare_postgres_url)) as moved:
        assert tokens.find(moved, secret).user == "ana"
