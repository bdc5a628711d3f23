from tests.support.tickets import SAID, file_ticket, requirement


def test_a_ticket_does_not_pass_notes_off_as_what_was_said(team, site):
    noted = SAID.model_copy(update={"from_notes": True})
    file_ticket(team, requirement(evidence=(noted,)))
    description = site.issues["TASK-1"].description
    assert "What the notes say" in description and "From notes" in description
    assert "What was said" not in description
