"""Forgetting leaves nothing of a meeting on disk but what was approved."""

import time

import pytest
from sqlalchemy import select

from bot.engine.run import Refused
from bot.events.poll import poll
from bot.store.tables import RunRow
from bot.wiring import POLLS
from tests.support.databases import engine_for, on_disk
from tests.support.meeting import AUDITED, POSTGRES, SPEECH, TIMELY

pytestmark = pytest.mark.both_databases


def test_only_approved_records_and_their_quotes_stay(upload):
    run = upload(comment="Recorded in the aquarium")
    run.edit(TIMELY, text="An interim wording about walruses.")
    run.edit("REQ-001", text="Exports take a minute at most.")
    run.decide("REQ-001", "approved")
    run.decide(POSTGRES, "rejected")
    run.explain(run.seen(POSTGRES), "Too much tapioca")
    run.again("minutes", "Mind the marzipan")
    private = [
        "zeppelin",
        "kaleidoscope",
        "aquarium",
        "walruses",
        "Postgres",
        "tapioca",
        "marzipan",
        "Friday",
    ]
    assert all(word in on_disk(run) for word in private)

    assert run.forget() == 1
    assert [word for word in private if word in on_disk(run)] == []
    (kept,) = run.cards
    assert (kept.card.text, kept.review.by) == ("Exports take a minute at most.", "ana")
    assert kept.record.evidence[0].quote == SPEECH[2][1]


def test_a_long_read_holds_up_only_the_overwriting_which_a_poll_finishes(upload):
    run = upload()
    poll(run.engine, POLLS)
    with run.engine.database.read() as backup:
        backup.scalar(select(RunRow.id))
        began = time.monotonic()
        run.forget()
        assert time.monotonic() - began < 20
    poll(run.engine, POLLS)
    assert "zeppelin" not in on_disk(run)


def test_the_next_start_finishes_the_overwriting_that_a_crash_cut_off(upload, monkeypatch):
    run = upload()
    monkeypatch.setattr(run.engine.database, "scrub", lambda: None)
    run.forget()
    with engine_for(run.engine.settings) as restarted:
        poll(restarted, POLLS)
        assert "zeppelin" not in on_disk(run)


def test_an_approved_revision_outlasts_an_edit_that_nobody_approved(upload):
    run = upload()
    run.decide(POSTGRES, "approved")
    run.edit(POSTGRES, text="Use a walrus.")
    assert run.forget() == 1
    assert run.texts("decision", "approved") == [POSTGRES]
    assert "walrus" not in on_disk(run)


def test_withdrawing_what_was_kept_erases_it(upload):
    run = upload()
    run.decide(POSTGRES, "approved")
    run.forget()
    run.decide(POSTGRES, "rejected")
    cards = [view for view in run.cards if not view.record.quiet]
    assert (cards, "Postgres" in on_disk(run)) == ([], False)


def test_a_reply_in_flight_is_not_saved(upload, script, claude):
    run = upload(go=False)
    script.first["MinutesReply"] = [lambda: run.forget() or None]
    run.advance("minutes")
    run.drain()
    assert len(claude.requests) == 1
    assert "Postgres" not in on_disk(run)


def test_saved_replies_go_and_ids_are_not_reused(upload, claude):
    first = upload()
    first.forget()
    assert upload().card(TIMELY).row.name == "REQ-005"
    assert len(claude.requests) == 8


def test_nothing_can_be_done_to_a_forgotten_meeting(upload):
    run = upload()
    erased, step = run.seen(AUDITED), run.step("minutes").id
    run.decide(TIMELY, "approved")
    run.forget()
    for attempt in (
        lambda: run.decide(erased, "approved"),
        lambda: run.edit(TIMELY, text="Changed."),
        lambda: run.add("action", "New.", ""),
        lambda: run.service().retry(run.row, step),
        lambda: run.resume(),
        lambda: run.forget(),
    ):
        with pytest.raises(Refused):
            attempt()
