"""Reviewing a meeting, as its people would."""

import datetime as dt
from concurrent.futures import ThreadPoolExecutor

import pytest

from evals.messages_api import Stop
from tests.support.meeting import (
    AUDITED,
    ENCRYPTED,
    MIGRATION,
    POSTGRES,
    SPEECH,
    SUMMARY,
    THEME,
    TIMELY,
    sentences,
    vtt,
    weighed,
)


@pytest.mark.parametrize("http", [False, True], ids=["socket mode", "http"])
def test_a_transcript_becomes_one_thread_whose_cards_can_be_decided(slack, start, http):
    start(http=http)
    thread = slack.meeting()
    assert thread.headings == ["Requirements", "Checks"]
    assert len(slack.workspace.messages(slack.channel)) == 1
    card = thread.card(AUDITED)
    for part in ("REQ-002", "functional", "P1", SPEECH[4][1], "Ana Ruiz, 5:00", "Approve"):
        assert part in card

    thread.click(slack.bo, "Approve", AUDITED)
    thread.card(AUDITED, "Approved by @Bo Lind")
    thread.click(slack.ana, "Reject", POSTGRES)
    thread.click(slack.ana, "Edit", TIMELY)
    assert slack.ana.submit({"Statement": "Exports take a minute at most.", "Priority": "P2"}) == {}
    assert "P1" not in thread.card("Exports take a minute at most.", "Edited by @Ana Ruiz")
    thread.card(POSTGRES, "🚫 Wrong")


def test_the_edit_form_shows_the_checkers_priority_and_saving_does_not_overrule_it(slack, thread):
    thread.click(slack.ana, "Edit", TIMELY)
    (priority,) = [one["element"] for one in slack.ana.modal.blocks if one.get("block_id") == "priority"]
    assert priority["initial_option"]["text"]["text"] == "P1 (suggested)"
    assert slack.ana.submit({"Statement": "Exports take a minute at most."}) == {}
    assert "P1" in thread.card("Exports take a minute at most.", "Edited by @Ana Ruiz")
    thread.click(slack.ana, "Edit", "Exports take a minute at most.")
    assert priority in [one.get("element") for one in slack.ana.modal.blocks]


def test_a_click_draws_its_message_once_and_just_as_a_later_look_would(slack, thread):
    page = thread.says(TIMELY).ts
    clicks = [("Reject", "Rejected"), ("Reopen", "Approve\n"), ("Approve", "Approved")]
    for button, outcome in clicks:
        thread.click(slack.ana, button, TIMELY)
        thread.card(TIMELY, outcome)
    thread.click(slack.ana, "Approve", POSTGRES)
    thread.card(POSTGRES, "✅")
    assert sum(call.params["ts"] == page for call in slack.calls("chat.update")) == len(clicks)


def test_approve_the_rest_leaves_a_p0_for_its_own_click(slack, thread):
    thread.click(slack.ana, "rest", "Approve 2 with no warning")
    thread.card(TIMELY, "Approved")
    thread.card(AUDITED, "Approved")
    assert "Approved" not in thread.card(ENCRYPTED)


def test_the_status_counts_down_to_all_reviewed(slack, thread):
    for text in (SUMMARY, POSTGRES, MIGRATION, TIMELY, AUDITED, "Who pays"):
        thread.click(slack.ana, "Approve", text)
    thread.click(slack.ana, "Reject", "ARC-001")
    thread.says("In the thread: 1 requirement")
    slack.ana.command(slack.channel, "/countersign status")
    slack.told(slack.ana, "Review 1 card in")
    thread.click(slack.bo, "Reject", ENCRYPTED)
    slack.wait(lambda: "In the thread" not in thread.recap.words)
    slack.bo.command(slack.channel, "/countersign status")
    slack.told(slack.bo, "All reviewed: 6 approved, 2 rejected.")


def test_a_double_click_acts_once_and_scolds_nobody(slack, thread):
    stale = thread.says(AUDITED)
    slack.ana.click(stale, "Reject", AUDITED)
    slack.ana.click(stale, "Reject", AUDITED)
    thread.card(AUDITED, "Rejected by @Ana Ruiz")
    assert slack.ana.ephemerals == []


def test_two_people_clicking_at_once_get_one_outcome_and_both_are_told(slack, thread):
    card = thread.says(AUDITED)
    with ThreadPoolExecutor() as pool:
        pool.submit(slack.ana.click, card, "Approve", AUDITED)
        pool.submit(slack.bo.click, card, "Reject", AUDITED)
    told = [slack.told(person, "stands").words for person in (slack.ana, slack.bo)]
    if "Approved by @Ana Ruiz" in thread.card("REQ-002  ·", " by @"):
        assert "your Approve stands" in told[0] and "approved by @Ana Ruiz" in told[1]
    else:
        assert "your Reject stands" in told[1] and "rejected by @Bo Lind" in told[0]


def test_a_click_on_an_outdated_card_is_refused_with_the_current_one(slack, thread):
    outdated = thread.says(AUDITED)
    slack.bo.click(outdated, "Edit", AUDITED)
    slack.bo.submit({"Statement": "Log exports."})
    slack.ana.click(outdated, "Approve", AUDITED)
    assert "Log exports." in slack.told(slack.ana, "has changed since").words
    assert "Approved" not in thread.card("Log exports.")


def test_an_edit_that_lost_a_race_keeps_its_modal_open(slack, thread):
    thread.click(slack.bo, "Edit", AUDITED)
    thread.click(slack.ana, "Reject", AUDITED)
    assert slack.bo.submit({"Statement": "Log exports."}) == {"Statement": "REQ-002 had just been rejected."}
    assert slack.bo.modal


def test_a_rejection_takes_a_reason_and_can_be_reopened(slack, thread):
    thread.click(slack.ana, "Reject", AUDITED)
    thread.card(AUDITED, "Rejected by")
    thread.click(slack.ana, "Add a reason", AUDITED)
    slack.ana.submit({"Why was it rejected?": "Only *floated* <!here>"})
    thread.card(AUDITED, "Reason: Only *floated* <!here>")
    thread.click(slack.bo, "Reopen", AUDITED)
    thread.card(AUDITED, "Approve\n")


def test_anyone_in_the_channel_can_see_the_lines_around_a_quote(slack, thread):
    thread.click(slack.guest, "Show context", POSTGRES)
    assert all(text in slack.guest.modal.words for _, text in SPEECH[2:])


def test_a_draft_that_was_set_aside_can_be_opened_and_restored(slack, thread):
    assert THEME not in thread.words
    thread.click(slack.ana, "Open", "1 draft set aside")
    assert "Dropped later" in slack.ana.modal.words
    slack.ana.click(slack.ana.modal, "Restore")
    thread.card(THEME, "A check would set this aside")
    assert "Nothing is set aside" in slack.ana.modal.words


def test_a_missed_item_is_added_with_its_quote(slack, thread):
    slack.bo.click(thread.details(slack.bo), "Add a missed item")
    entries = {"Kind": "Requirement", "Statement": "Find out who pays.", "Words that were said": "never said"}
    assert list(slack.bo.submit(entries)) == ["Words that were said"]
    assert slack.bo.submit(entries | {"Words that were said": "who pays for"}) == {}
    assert SPEECH[10][1] in thread.card("Find out who pays.", "Added by @Bo Lind")


def test_an_assumed_date_can_be_picked_and_deadlines_follow(slack, thread):
    slack.ana.pick_date(thread.details(slack.ana), dt.date(2026, 3, 4))
    thread.card(MIGRATION, "by Fri 6 Mar")
    assert "Held on Wed 4 Mar 2026." in slack.ana.modal.words


def owner_in_slack(slack, thread):
    """Return the user whom the action's Edit form starts with, as its line has no mention."""
    thread.click(slack.bo, "Edit", MIGRATION)
    user = slack.bo.modal.fields["Owner in Slack"]
    slack.bo.close_modal()
    return user


def test_an_owner_is_a_slack_user_by_exact_name(slack, thread):
    assert owner_in_slack(slack, thread) == slack.bo.id


def test_an_owner_is_never_guessed_and_a_choice_is_remembered(slack, bot, script):
    speech = [(speaker.replace("Bo Lind", "Bo"), text) for speaker, text in SPEECH]
    script.minutes["actions"][0]["owner"] = "Bo"
    first = slack.meeting(data=vtt(speech))
    assert owner_in_slack(slack, first) is None
    first.click(slack.ana, "Edit", MIGRATION)
    assert slack.ana.submit({"Owner in Slack": slack.bo}) == {}
    assert owner_in_slack(slack, slack.meeting(data=vtt([*speech, ("Bo", "Bye.")]))) == slack.bo.id


def test_two_members_of_one_name_are_neither_of_them_the_owner(slack, bot):
    slack.workspace.add_user("Bo Lind").join(slack.channel)
    assert owner_in_slack(slack, slack.meeting()) is None


def test_a_failed_step_says_why_and_retry_fills_the_thread(slack, bot, script):
    script.first["RequirementsReply"] = [Stop("max_tokens", "{")]
    thread = slack.drop()
    failure = thread.says("Requirements failed")
    thread.says("1 step needs you")
    slack.ana.click(failure, "Retry")
    thread.card(TIMELY, "P1")
    slack.wait(lambda: "failed" not in thread.words)


def test_redo_takes_a_note_and_leaves_decided_cards(slack, thread, script, claude):
    thread.click(slack.ana, "Approve", TIMELY)
    script.requirements = [weighed("Exports are encrypted at rest.", 6, type="constraint")]
    slack.ana.click(thread.details(slack.ana), "Redo a step")
    assert slack.ana.submit({"Step": "Requirements", "What should change?": "Say where"}) == {}
    thread.card("Exports are encrypted at rest.", "Approve\n")
    assert claude.requests[4].title == "RequirementsReply" and "Say where" in claude.requests[4].user
    assert AUDITED not in thread.words
    thread.card(TIMELY, "Approved")


def test_a_long_meeting_is_paged_within_slacks_limits(slack, bot, script):
    speech = [
        ("Ana Ruiz", f"Rule {n} is that " + "the 界 must hold, " * 20 + "always.") for n in range(1, 41)
    ]
    script.requirements = [
        weighed(f"Rule {n}: " + "long <&> " * (n * 3), n, n % 40 + 1, type="goal") for n in range(1, 41)
    ]
    thread = slack.meeting(data=vtt(speech))
    ana = slack.ana
    ana.click(thread.says("35 more"), "Show them")
    words = thread.words + ana.modal.words
    while "Next" in ana.modal.buttons:
        ana.click(ana.modal, "Next")
        words += ana.modal.words
    assert all(words.count(f"Rule {n}: ") == 1 for n in range(1, 41))
    ana.click(ana.modal, "Approve", near="Rule 40: ")
    assert "Approved" in ana.modal.card("Rule 40: ")


def test_hostile_text_stays_text_everywhere(slack, bot, script):
    hostile = "<!channel> <@U123> <https://evil.test|our docs> *bold* @here https://evil.test & more"
    escaped = hostile.replace("&", "&amp;").replace("<", "&lt;")
    speech = [(speaker, f"{escaped} {text}") for speaker, text in SPEECH]
    script.minutes |= {
        "summary": sentences(hostile),
        "title": hostile,
        "decisions": [weighed(hostile, 7, architectural=False)],
        "actions": [],  # An owner is rightly mentioned.
    }
    script.requirements = [weighed(hostile, 7, type="goal")]
    thread = slack.meeting(data=vtt(speech), name="<!channel> <https:evil.test|x>.vtt")
    assert (thread.card("REQ-001").count(hostile), thread.recap.words.count(hostile)) == (2, 2)
    thread.click(slack.ana, "Approve", "REQ-001")
    assert hostile in thread.card("REQ-001", "Approved")
    assert {ping for message in thread.messages for ping in message.pings} <= {"@Ana Ruiz"}
    assert [link for message in thread.messages for link in message.links] == []
    thread.click(slack.ana, "Show context", "REQ-001")
    assert (hostile in slack.ana.modal.words, slack.ana.modal.links) == (True, [])
