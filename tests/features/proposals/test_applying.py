"""Who may apply a proposal, and that it happens once and only as it was shown."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from bot.engine.run import Refused
from bot.features.proposals import applying
from tests.support.meeting import MIGRATION, POSTGRES, TIMELY
from tests.support.proposals import DM

REWORD = {"edit": [{"id": "DEC-001", "text": "Use SQLite."}]}
EVERYTHING = {
    "edit": [{"id": "DEC-001", "text": "Use SQLite."}],
    "done": ["ACT-001"],
    "merge": [{"keep": "REQ-001", "repeat": "REQ-002"}],
    "add": [
        {"kind": "decision", "text": "Drop IE."},
        {"kind": "decision", "text": "No kaleidoscope theme.", "meeting": "MTG-001", "lines": [9]},
    ],
}
ONCE = ["edited", "approved", "approved", "approved", "merged", "started", "added", "applied"]


def refused_with_no_trace(office, card, person, why):
    before = office.stored()
    with pytest.raises(Refused, match=why):
        card.apply(person)
    assert office.stored() == before


def test_a_card_waits_for_someone_who_may_make_all_of_its_changes(office, meeting):
    office.configure(approvers=["Ana"])
    card = office.asks("Bo", done=["ACT-001"], **REWORD)
    for person in ("Bo", "Gil", "Oz"):
        refused_with_no_trace(office, card, person, "approvers")
    assert card.apply("Ana").proposal.ending == "applied"


def test_an_owner_who_is_no_approver_hands_on_or_closes_only_their_own(office, meeting):
    office.configure(approvers=["Ana"])
    meeting.approve(MIGRATION)
    done = office.asks("Bo", done=["ACT-001"])
    refused_with_no_trace(office, done, "Gil", "Only its owner")
    card = office.asks("Bo", DM, edit=[{"id": "ACT-001", "owner": "Ana", "due": "tomorrow"}]).apply("Bo")
    assert card.outcome == ["ACT-001 is changed, and waits for approval in its thread."]
    refused_with_no_trace(office, done, "Bo", "Only its owner")


def test_from_another_channel_it_takes_someone_who_is_in_both(office, meeting):
    meeting.approve(POSTGRES)
    card = office.asks("Cy", "design", **REWORD)
    refused_with_no_trace(office, card, "Cy", "no longer in")
    assert card.apply("Ana").proposal.ending == "applied"
    assert "Use SQLite" not in office.refusal("Cy", "design", edit=[{"id": "DEC-001", "text": "Other."}])


def test_someone_who_has_left_the_channel_cannot_apply_from_their_dm(office, meeting):
    card = office.asks("Bo", DM, **REWORD)
    refused_with_no_trace(office, card, "Ana", "no longer in")
    office.people["Bo"].leave(office.channels["product"])
    refused_with_no_trace(office, card, "Bo", "no longer in")


def test_what_is_hidden_gets_the_same_answer_as_what_is_absent(office, meeting):
    meeting.approve(TIMELY)
    office.meeting("leads").approve(POSTGRES)
    for who, name in (
        (("Ana", "design"), "DEC-001"),  # A draft of another channel.
        (("Ana", "product"), "DEC-002"),  # A private channel's.
        (("Bo", DM), "DEC-002"),
        (("Ana", "billing"), "REQ-001"),  # Another project's.
        (("Ana", "partners"), "REQ-001"),  # A guest would see it.
        (("Ana", "product"), "DEC-999"),
    ):
        assert (
            office.refusal(*who, edit=[{"id": name, "text": "New."}])
            == f"There is no record of “{name}” here."
        )
    add = [{"kind": "decision", "text": POSTGRES, "meeting": "MTG-001", "lines": [7]}]
    assert office.refusal("Ana", "design", add=add) == "There is no record of “MTG-001” here."
    assert "not shared" in office.refusal("Ana", DM, merge=[{"keep": "DEC-002", "repeat": "DEC-001"}])


@pytest.mark.parametrize("meanwhile", ["edited", "rejected"])
def test_nothing_happens_if_any_target_has_changed(office, meeting, meanwhile):
    card = office.asks(done=["ACT-001"], **REWORD)
    if meanwhile == "edited":
        meeting.edit("ACT-001", text="Write two migrations.")
    else:
        meeting.decide("ACT-001", "rejected")
    assert card.apply("Bo").proposal.lead == "ACT-001 has changed since this was drafted. Nothing was done."
    assert (office.actions_of("Bo"), card.proposal.is_open) == (["stopped"], False)


def test_clicks_at_the_same_time_make_each_change_once(office, meeting):
    card = office.asks(**EVERYTHING)
    with ThreadPoolExecutor() as pool:
        list(pool.map(card.apply, ["Bo"] * 3))
    assert (card.proposal.ending, sorted(office.actions_of("Bo"))) == ("applied", sorted(ONCE))


def test_a_click_after_a_crash_repeats_nothing(office, meeting, monkeypatch):
    card = office.asks(**EVERYTHING)
    with monkeypatch.context() as patch, pytest.raises(TypeError):
        patch.setattr(applying, "_end", None)
        card.apply("Bo")
    assert card.proposal.is_open
    assert (len(card.apply("Bo").outcome), office.actions_of("Bo")) == (6, ONCE)


def test_a_dismissed_card_does_nothing(office, meeting):
    card = office.asks("Bo", **REWORD)
    with pytest.raises(Refused, match="Only whoever asked"):
        card.dismiss("Gil")
    card.dismiss("Bo")
    assert (card.apply().proposal.ending, meeting.card("DEC-001").card.text) == ("dismissed", POSTGRES)


def test_forgetting_a_meeting_erases_and_disarms_the_cards_about_it(office, meeting):
    card = office.asks("Ana", DM, **REWORD)
    meeting.forget()
    assert "Postgres" not in card.apply().drawn
    assert not card.proposal.is_open
