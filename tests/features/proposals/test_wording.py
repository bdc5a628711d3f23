"""What a proposal's card says of a deadline, and of an approval."""

from tests.support.meeting import MIGRATION, SPEECH, weighed


def test_a_deadline_that_names_no_one_day_is_shown_as_it_was_said(office, script):
    script.minutes["actions"][0] |= weighed(MIGRATION, len(SPEECH) + 1, due="before the launch")
    office.meeting("product", ("Bo Lind", "I will write the migration before the launch."))
    card = office.asks(edit=[{"id": "ACT-001", "due": "Friday"}])
    assert card.lines[-1] == "Due: “before the launch” → Fri 13 Mar 2026"


def test_the_card_says_when_a_reassigned_action_stays_approved(office, meeting):
    meeting.approve(MIGRATION)
    card = office.asks(edit=[{"id": "ACT-001", "owner": "ana"}])
    assert card.proposal.changes[0].effect == "ACT-001 stays approved only if an approver applies this."
