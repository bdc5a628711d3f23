"""An owner and a date are no part of a statement, and a name's Slack user is no part of a revision."""

import datetime as dt

import pytest

from agents.records import Person
from bot.engine.assignment import assign
from bot.store.names import is_placeholder
from bot.store.tables import CaseRow
from tests.support.meeting import MIGRATION, weighed

pytestmark = pytest.mark.both_databases

BO, REVIEW = Person(name="Bo Lind", user="UBO"), "Review the migration."
CHANGES = [{"owner": BO}, {"owner": Person(name="Kim")}, {"owner": None}, {"due": dt.date(2026, 4, 1)}]


@pytest.fixture
def run(upload, script):
    script.minutes["actions"].append(weighed(REVIEW, 8, owner="Bo Lind", due=""))
    return upload("from 4 March 2026")


def outcomes(run):
    return [case.outcome for case in run.rows(CaseRow) if case.stands]


@pytest.mark.parametrize("change", CHANGES)
def test_an_owner_or_a_date_is_no_edit_and_outlasts_a_redo(run, change):
    run.edit(MIGRATION, text=MIGRATION, **change)
    name = run.card(MIGRATION).row.name
    run.again("minutes")
    card = run.card(MIGRATION)
    assert (card.row.name, card.warnings, card.row.author) == (name, (), None)
    assert {field: getattr(card.record, field) for field in change} == change
    assert "Edited" not in run.drawn
    assert outcomes(run.approve(MIGRATION)) == ["approved"]


def test_new_words_are_an_edit_whatever_comes_with_them(run):
    run.edit(MIGRATION, text="Write it.", owner=BO)
    assert run.card("Write it.").warnings == ("Edited since it was checked.",)
    assert outcomes(run) == ["edited"]


def test_saying_whom_a_name_means_keeps_approvals_and_reaches_the_other_cards(run):
    seen = run.approve(MIGRATION).seen(MIGRATION)
    hashes = [run.card(text).row.hash for text in (MIGRATION, REVIEW)]
    run.edit(MIGRATION, owner=BO)
    cards = [run.card(text) for text in (MIGRATION, REVIEW)]
    assert [(card.record.owner, card.row.state) for card in cards] == [(BO, "approved"), (BO, "open")]
    assert [card.row.hash for card in cards] == hashes
    assert run.seen(MIGRATION) != seen, "A button drawn before it showed no member."


@pytest.mark.parametrize("change", CHANGES[1:])
def test_an_approvers_owner_or_date_needs_no_second_click(run, change):
    run.approve(MIGRATION).edit(MIGRATION, **change)
    card = run.card(MIGRATION)
    assert (card.row.state, card.review.hash) == ("approved", card.row.hash)
    assert {field: getattr(card.record, field) for field in change} == change
    assert outcomes(run) == ["approved"]


def test_a_warning_that_was_approved_asks_for_no_second_click_either(start_team):
    run = start_team(anthropic_api_key=None).uploads()
    assert run.card("ACT-001").warnings
    run.approve("ACT-001").edit("ACT-001", owner=Person(name="Kim"))
    assert (run.card("ACT-001").row.state, run.card("ACT-001").record.owner.name) == ("approved", "Kim")


def test_anyone_elses_change_needs_approving_and_dropping_that_counts_against_no_agent(run):
    name = run.approve(MIGRATION).card(MIGRATION).row.name
    with run.engine.change(run.id) as loaded:
        assign(loaded, loaded.records[name], {"owner": Person(name="Kim")}, "bo")
    assert run.card(MIGRATION).row.state == "open"
    run.edit(REVIEW, owner=BO)
    run.decide(MIGRATION, "rejected")
    assert (run.card(MIGRATION).row.state, run.card(MIGRATION).record.owner) == ("approved", BO)
    assert outcomes(run) == ["approved"]


@pytest.mark.parametrize("name", ["Speaker 1", "SPEAKER_00", "Speaker B", "Unknown Speaker", "A", "S2", "3"])
def test_a_numbered_label_is_a_placeholder(name):
    assert is_placeholder(name)


@pytest.mark.parametrize("name", ["Bo", "Guesta", "Ana 2", "Speakerman", "李明"])
def test_a_name_is_no_placeholder(name):
    assert not is_placeholder(name)
