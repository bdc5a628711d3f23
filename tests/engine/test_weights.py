"""Only key items wait, and people have the last word on which those are."""

import pytest

from bot.engine.card_views import Outdated
from bot.engine.run import Refused
from tests.support.meeting import AUDITED, MIGRATION, POSTGRES, SUMMARY, TIMELY

pytestmark = pytest.mark.both_databases


def waiting(run):
    return {view.card.text for view in run.cards if view.row.waits_since}


@pytest.fixture
def run(upload, script):
    script.minutes["actions"][0]["weight"] = "minor"
    return upload()


def test_a_minor_item_waits_for_nobody_and_can_still_be_approved(run):
    assert POSTGRES in waiting(run) and MIGRATION not in waiting(run)
    run.approve(MIGRATION)
    assert (run.card(MIGRATION).row.state, run.card(MIGRATION).weight) == ("approved", "minor")


def test_changing_a_weight_is_no_edit_and_no_verdict(run):
    before = run.card(POSTGRES).row.hash
    run.weigh(POSTGRES, "minor")
    run.weigh(MIGRATION, "key")
    assert MIGRATION in waiting(run) and POSTGRES not in waiting(run)
    skipped = run.card(POSTGRES)
    assert (skipped.row.hash, skipped.row.state, skipped.row.reviews) == (before, "open", [])
    assert skipped.warnings == ()


def test_a_click_on_an_item_that_has_been_skipped_since_approves_nothing(run):
    seen = [run.seen(TIMELY), run.seen(AUDITED)]
    run.weigh(TIMELY, "minor")
    assert [type(one) for one in run.approve_the_rest(seen)] == [Outdated]
    assert run.texts("requirement", "approved") == [AUDITED]


def test_skipping_twice_is_harmless(run):
    seen = run.seen(POSTGRES)
    for _ in range(2):
        run.service().weigh(run.row, seen, "minor")
    assert run.card(POSTGRES).weight == "minor"


def test_a_redo_does_not_bring_back_what_was_skipped(run):
    run.weigh(POSTGRES, "minor")
    run.again("minutes")
    assert [view.weight for view in run.of_kind("decision")] == ["minor"]


def test_the_minutes_and_what_was_marked_wrong_cannot_be_skipped(run):
    run.decide(POSTGRES, "rejected")
    for which in (SUMMARY, POSTGRES):
        with pytest.raises(Refused, match="can't be skipped"):
            run.weigh(which, "minor")
