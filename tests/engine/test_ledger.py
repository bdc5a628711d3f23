"""Outside writes happen once, whatever becomes of the request or its answer."""

import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from threading import Event

import pytest

from bot.engine import control
from bot.engine.advance import advance
from bot.engine.ledger import Ledger, WriteRequest
from bot.engine.run import Refused
from bot.store.tables import AuditRow

pytestmark = pytest.mark.both_databases


@pytest.fixture
def run(toys):
    return toys(comment="clear")


def test_a_lost_answer_is_settled_by_finding_the_marker(run, post, journal):
    post.faults = ["lose answer"]
    run.decide("PLAN-001", "approved")
    assert (run.steps["write"], journal.entries.count("post")) == ("done", 1)


def test_an_empty_search_that_proves_nothing_asks_a_person(run, post, journal):
    post.faults = ["lose request"]
    run.decide("PLAN-001", "approved")
    run.again("write")
    assert (run.steps["write"], journal.entries.count("post")) == ("unsure", 1)
    run.again("write", insist=True)
    assert (run.steps["write"], journal.outside) == ("done", ["Paint it"])


def test_a_persons_word_covers_one_more_request_only(run, post, journal):
    post.faults = ["lose request", "lose request"]
    run.decide("PLAN-001", "approved")
    run.again("write", insist=True)
    assert (run.steps["write"], journal.entries.count("post")) == ("unsure", 2)


def test_a_persons_word_is_not_used_again_after_a_stop(run, post, journal):
    post.faults = ["lose request", "lose request"]
    run.decide("PLAN-001", "approved")
    run.service().retry(run.row, run.step("write").id, insist=True)
    stopping = replace(run.engine, closing=Event())
    post.find = lambda *_: stopping.closing.set()
    advance(stopping, run.step("write").id)
    run.drain()
    assert (run.steps["write"], journal.entries.count("post")) == ("unsure", 2)


def test_an_empty_search_that_is_conclusive_permits_a_resend(run, post, journal):
    post.faults, post.conclusive = ["lose request"], True
    run.decide("PLAN-001", "approved")
    assert (run.steps["write"], journal.outside) == ("done", ["Paint it"])


def test_a_refusal_is_shown_and_retry_sends_again(run, post, journal):
    post.faults = ["refuse"]
    run.decide("PLAN-001", "approved")
    assert (run.step("write").says, journal.outside) == ("The post office is shut.", [])
    run.again("write")
    assert journal.outside == ["Paint it"]


def test_a_new_revision_updates_what_was_written_and_creates_nothing(run, journal):
    run.decide("PLAN-001", "approved")
    run.edit("PAR-001", text="Paint it twice")
    assert (journal.outside, journal.entries.count("post")) == (["Paint it twice"], 1)


def test_a_write_that_arrives_although_its_run_is_cancelled_is_in_the_audit_log(run, post):
    send = post.apply
    post.apply = lambda *what: run.cancel(by="bo") or send(*what)
    run.decide("PLAN-001", "approved")
    last = run.rows(AuditRow)[-1]
    assert (last.actor, last.action, last.subject) == ("ledger", "done", "PAR-001: write, attempt 1")
    assert run.steps["write"] == "paused"


def test_nothing_stale_is_written(toys, journal):
    run = toys(comment="clear risky")
    run.decide("PLAN-001", "approved")
    run.decide("PAR-001", "approved", go=False)
    run.decide("PLAN-001", "rejected")
    assert (run.steps["write"], journal.outside) == ("skipped", [])


def test_of_many_attempts_at_once_only_one_sends(run):
    sent = []
    errand = WriteRequest(
        "key", lambda marker: sent.append(marker) or "receipt", lambda _: sent and "receipt", 1, False
    )
    with ThreadPoolExecutor(8) as pool:
        intents = list(pool.map(Ledger(run.engine.database).create, [errand] * 8))
    assert len(sent) == 1
    assert {intent.receipt for intent in intents} == {"receipt"}


def test_a_search_that_began_too_early_is_made_again_however_long_it_took(run):
    inbox = []

    def send(marker):
        inbox.append(time.time() + 0.1)
        raise TimeoutError

    def find(marker):
        receipt = "receipt" if inbox[0] < time.time() else None
        time.sleep(0.3)
        return receipt

    Ledger(run.engine.database).create(WriteRequest("key", send, find, 0.2, True))
    assert len(inbox) == 1


def test_the_wait_after_a_lost_answer_outlasts_the_attempt_that_began_it(run):
    inbox, ledger = [], Ledger(run.engine.database)

    def send(marker):
        time.sleep(0.3)
        inbox.append(time.time() + 0.25)
        raise TimeoutError

    def down(marker):
        raise ConnectionError

    with pytest.raises(ConnectionError):
        ledger.create(WriteRequest("key", send, down, 0.3, True))
    ledger.create(
        WriteRequest("key", send, lambda _: "receipt" if inbox[0] < time.time() else None, 0.3, True)
    )
    assert len(inbox) == 1


def test_retry_on_an_attempt_that_is_no_longer_kept_is_refused(run):
    with pytest.raises(Refused, match="already been sent round again"):
        control.retry(run.engine, run.step("planner").run_id, 999, "U1")
