"""A lead reviews a meeting from its recap, and from the modals that it opens."""

import datetime as dt

import pytest

from tests.support.meeting import MIGRATION, POSTGRES, SPEECH, SUMMARY, weighed
from tests.support.slack.driver import in_order

STORAGE = "Who pays for the storage?"
SMALL = "Audit every export."


@pytest.fixture
def thread(slack, bot, script):
    script.minutes["decisions"].append(weighed(SMALL, 5, architectural=False, weight="minor"))
    return slack.meeting()


def test_it_is_shown_in_the_channel_and_takes_two_clicks_with_an_assumed_date(slack, thread):
    assert [one.ts for one in slack.workspace.broadcasts(slack.channel)] == [thread.recap.ts]
    assert thread.recap.pings == ["@Bo Lind"]
    assert thread.recap.menu(POSTGRES) == ["Approve", "Edit", "Skip", "Wrong", "Show quotes"]
    slack.ana.click(thread.recap, "Yes")
    slack.ana.click(thread.says("Approve these 3"), "Approve these 3")
    in_order(
        thread.says("Share").words, f"✅ {SUMMARY}", f"✅ {POSTGRES}", "✅ @Bo Lind", "Approved by @Ana Ruiz"
    )


def test_yes_to_a_date_that_has_been_corrected_since_changes_nothing(slack, thread):
    asked = thread.recap
    slack.bo.pick_date(asked, dt.date(2026, 3, 2))
    thread.says("Mon 2 Mar 2026")
    slack.ana.click(asked, "Yes")
    slack.told(slack.ana, "has since been set to Mon 2 Mar 2026")
    assert "Mon 2 Mar 2026" in thread.recap.words


def test_the_summary_shows_the_lines_that_its_sentences_cite(slack, thread, script):
    assert thread.recap.menu(SUMMARY) == ["Approve", "Edit", "Wrong", "Show quotes"]
    slack.ana.click(thread.recap, "Show quotes", SUMMARY)
    parts = (part for block in slack.ana.modal.blocks for part in block.get("elements", ()))
    quoted = [part["elements"][-1]["text"] for part in parts if part["type"] == "rich_text_quote"]
    cited = sorted({line for sentence in script.minutes["summary"] for line in sentence["lines"]})
    assert quoted and quoted == [SPEECH[line - 1][1] for line in cited]


def test_reject_asks_what_is_wrong_and_marks_only_that(slack, thread):
    slack.ana.click(thread.recap, "Reject")
    assert slack.ana.submit() == {"The recap": "Tick what is wrong."}
    assert slack.ana.submit({"These lines": [POSTGRES]}) == {}
    assert thread.says(f"Wrong: {POSTGRES}").words.count("Wrong:") == 1

    slack.ana.click(thread.recap, "Reject")
    assert POSTGRES not in slack.ana.modal.words
    assert slack.ana.submit({"The recap": ["All of it"]}) == {}
    slack.wait(lambda: thread.recap.words.count("Wrong:") == 4)
    thread.click(slack.ana, "Reopen", POSTGRES)
    thread.says("Approve this")


def test_reject_passes_over_a_line_that_has_changed_since_the_form_opened(slack, thread):
    slack.ana.click(thread.recap, "Reject")
    thread.click(slack.bo, "Approve", POSTGRES)
    (error,) = slack.ana.submit({"These lines": [POSTGRES, STORAGE]}).values()
    assert "DEC-001 had just been approved" in error
    in_order(thread.says(f"Wrong: {STORAGE}").words, f"✅ {POSTGRES}")


def test_a_smaller_point_is_edited_and_made_key_where_it_is(slack, thread):
    ana = slack.ana
    ana.click(thread.recap, "Smaller points")
    in_order(ana.modal.card(SMALL), SMALL, "“Every export has to be written to the audit log.” — Ana Ruiz")
    assert ana.modal.menu(SMALL) == ["Approve", "Edit", "Make key", "Wrong", "Show quotes"]
    ana.click(ana.modal, "Edit", SMALL)
    assert ana.submit({"Statement": "Log every export."}) == {}
    slack.wait(lambda: "Log every export." in ana.modal.words)
    ana.click(ana.modal, "Make key", "Log every export.")
    assert "Made key" in ana.modal.words
    in_order(thread.says("Log every export.").words, "Decided", "Log every export.", "To do")


def test_details_corrects_the_date_and_shows_the_steps(slack, thread):
    details = thread.details(slack.ana)
    in_order(details.words, "MTG-001", "Date assumed", "Read as a team meeting", "✅ Minutes", "Cost: $")
    assert {"Add a missed item", "Redo a step", "1 draft set aside"} <= set(details.buttons)
    slack.ana.pick_date(details, dt.date(2026, 3, 4))
    assert "Held on Wed 4 Mar 2026" in slack.ana.modal.words
    assert "Was it held" not in thread.says(f"{MIGRATION[:-1]} · by Fri 6 Mar").words


def test_done_on_a_line_can_be_withdrawn_from_its_menu(slack, thread):
    line = MIGRATION[:-1]
    thread.click(slack.ana, "Approve", line)
    thread.card(line, "✅")
    thread.click(slack.ana, "Done", line)
    thread.card(line, "Done")
    assert "Marked as done" not in thread.words
    slack.ana.click(thread.recap, thread.recap.menu(line)[-1], line)
    slack.ana.click(slack.ana.modal, "Withdraw", "Closes ACT-001")
    slack.wait(lambda: "Done" in thread.recap.menu(line))


def test_it_does_not_wait_behind_progress_when_slack_is_nearly_out_of_updates(slack, start):
    start(slack_updates_per_minute=10)
    thread = slack.meeting()
    while len(slack.calls("chat.update")) < 6:  # The share past which progress waits for a minute.
        label = "Reopen" if "Wrong:" in thread.recap.card(STORAGE) else "Wrong"
        thread.click(slack.ana, label, STORAGE)
        slack.wait(lambda label=label: label not in thread.recap.menu(STORAGE))
    thread.click(slack.ana, "Edit", POSTGRES)
    assert slack.ana.submit({"Statement": "Use Redis for the queue."}) == {}
    slack.wait(lambda: "Use Redis" in thread.recap.words, timeout=20)
