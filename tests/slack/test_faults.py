"""Whatever Slack does with a request, the thread ends up whole, once, and at no extra model call."""

import pytest

from bot.settings import BadSettings
from tests.support.meeting import MIGRATION, POSTGRES, TIMELY

WHOLE = ["Minutes", "Checks", "Decisions", "Actions", "Requirements", "Open questions"]


@pytest.mark.parametrize(
    ("method", "how", "times"),
    [
        ("chat.postMessage", "drop_after", 7),
        ("chat.postMessage", "drop_before", 1),
        ("chat.postMessage", "not_in_channel", 2),
        ("chat.update", 500, 2),
        ("files.info", 429, 1),
        ("download", 500, 1),
        ("users.info", "drop_before", 1),
    ],
)
def test_a_fault_delays_the_thread_and_nothing_more(office, bot, claude, method, how, times):
    office.workspace.fail(method, how, times)
    thread = office.meeting()
    thread.click(office.ana, "Approve", POSTGRES)
    thread.card("DEC-001  ·", "Approved")
    assert (thread.headings, len(claude.requests)) == (WHOLE, 4)


def test_refused_posts_keep_their_order(office, bot):
    office.workspace.fail("chat.postMessage", 429, 2, retry_after=0.2)
    assert office.meeting().headings == WHOLE


def test_retry_after_is_obeyed(office, thread):
    office.workspace.fail("chat.update", 429, retry_after=2)
    thread.click(office.ana, "Approve", MIGRATION)
    thread.card(MIGRATION, "Approved")
    calls = office.calls("chat.update")
    (limited,) = [call for call in calls if call.outcome == "ratelimited"]
    assert calls[calls.index(limited) + 1].time - limited.time >= 1.9


def test_open_cards_whose_message_is_deleted_are_posted_again(office, thread):
    office.bo.delete_message(thread.says(MIGRATION))
    thread.click(office.ana, "Approve", MIGRATION)
    thread.card(MIGRATION, "Approved")


def test_a_deleted_status_message_breaks_no_link_to_its_meeting(office, thread):
    office.bo.delete_message(thread.messages[0])
    assert "MTG-001" in office.ana.open_home().words
    assert office.drop().says("read this transcript before").links


def test_a_click_that_did_not_count_is_not_acknowledged_unless_its_reason_arrives(office, thread):
    office.workspace.fail("chat.postEphemeral", 500)
    office.workspace.fail("response_url", 500)
    assert "did not respond" in office.guest.click(thread.says(MIGRATION), "Approve", MIGRATION)


def test_a_step_that_slack_does_not_answer_waits_and_goes_on(office, connect):
    connect(poll_seconds=60)
    thread = office.meeting()
    office.workspace.fail("chat.getPermalink", 500)
    thread.click(office.ana, "Approve", TIMELY)
    status = thread.says("No usable answer came from Slack")
    assert ("keep trying" in status.words, "Retry" in status.buttons) == (True, False)
    office.wait(lambda: "keep trying" not in thread.words)


@pytest.mark.parametrize("method", ["auth.test", "apps.connections.open"])
def test_a_refused_token_stops_the_start(office, start, method):
    office.workspace.fail(method, "invalid_auth")
    with pytest.raises(BadSettings, match=r"refused SLACK_\w+_TOKEN \(invalid_auth\)"):
        start()
