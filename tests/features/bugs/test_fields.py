"""A bug has the same form as a ticket."""


def test_a_bug_is_filed_with_the_assignee_parent_and_labels_that_were_chosen(engine_with, site, report):
    site.users = {"557058:1": "Bo Lind"}
    site.add_issue("TASK-1", "Billing revamp", type="Epic")
    run = report(engine_with({"jira": "TASK"}, site), "Exports lose a row", lines=[1])
    chosen = {"assignee": "Bo Lind", "parent": "TASK-1", "labels": "bug, exports"}
    fields = (one.set_to(chosen.get(one.id, one.value)) for one in run.card("BUG-001").record.fields)
    run.edit("BUG-001", level="P0", fields=tuple(fields))
    assert ("Assignee", "Bo Lind") in run.card("BUG-001").card.facts
    run.decide("BUG-001", "approved")
    filed = site.issues["TASK-2"].fields
    assert (filed["assignee"], filed["parent"], filed["labels"][1:]) == (
        "557058:1",
        "TASK-1",
        ["bug", "exports"],
    )
    assert "557058:1" in [one.id for one in run.card("BUG-001").record.people]
