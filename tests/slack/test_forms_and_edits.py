"""What a form says when it refuses, and Reject on an edit as a person meets it."""

from tests.support.meeting import MIGRATION, TIMELY
from tests.support.slack.before_recaps import predate_recaps


def test_a_form_refuses_in_plain_words_and_takes_no_absurd_date(slack, thread):
    ana = slack.ana
    thread.click(ana, "Edit", MIGRATION)
    assert ana.submit({"Statement": "x" * 1001}) == {
        "Statement": "This may have 1,000 characters, and it has 1,001."
    }
    assert ana.submit({"Statement": " "})["Statement"] == "This can't be left empty."
    assert ana.submit({"Statement": MIGRATION, "Due": "0026-03-06"})["Due"].startswith(
        "That date is in the year 0026."
    )
    ana.close_modal()
    ana.pick_date(thread.says("Was it held on"), "0026-03-04")
    slack.told(ana, "That date is in the year 0026.")
    assert "Was it held on" in thread.words and "0026" not in thread.words


def test_a_quote_is_removed_by_an_edit_and_comes_back_when_home_rejects_that(slack, thread, database):
    predate_recaps(database)
    thread.says("Open questions")
    ana = slack.ana
    thread.click(ana, "Approve", TIMELY)
    thread.card("REQ-001", "Approved")
    thread.click(ana, "Edit", "REQ-001")
    assert ana.submit({"Quotes to remove": ["“Agreed.”"]}) == {}
    assert "“Agreed.”" not in thread.card("REQ-001  ·", "Reject drops only the edit")
    assert ana.click(ana.open_home(), "Reject", near="Reject drops only the edit") is None
    slack.wait(lambda: "REQ-001 is as it was approved, and its edit is dropped" in ana.home.words)
    assert "“Agreed.”" in thread.card("REQ-001  ·", "✅")
