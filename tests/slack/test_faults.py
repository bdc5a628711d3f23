"""Whatever Slack does with a request, the thread ends up whole, once, and at no extra model call."""

import pytest

from bot.settings import BadSettings
from tests.support.meeting import MIGRATION, POSTGRES, TIMELY

WHOLE = ["Requirements", "Checks"]


@pytest.mark.parametrize(
    ("method", "how", "times"),
    [
        ("chat.postMessage", "drop_after", 3),
        ("chat.postMessage", "drop_before", 1),
        ("chat.postMessage", "not_in_channel", 2),
        ("chat.update", 500, 2),
        ("files.info", 429, 1),
        ("download", 500, 1),
        ("users.info", "drop_before", 1),
    ],
)
def test_a_fault_delays_the_thread_and_nothing_more(slack, bot, claude, method, how, times):
    slack.workspace.fail(method, how, times)
    thread = slack.meeting()
    assert len(claude.requests) == 4
    thread.click(slack.ana, "Approve", MIGRATION)
    thread.approved(MIGRATION)
    assert thread.headings == WHOLE
    assert [one.ts for one in slack.workspace.broadcasts(slack.channel)] == [thread.recap.ts]


def test_refused_posts_keep_their_order(slack, bot):
    slack.workspace.fail("chat.postMessage", 429, 2, retry_after=0.2)
    assert slack.meeting().headings == WHOLE


def test_retry_after_is_obeyed(slack, thread):
    slack.workspace.fail("chat.update", 429, retry_after=2)
    thread.click(slack.ana, "Approve", MIGRATION)
    thread.approved(MIGRATION)
    calls = slack.calls("chat.update")
    (limited,) = [call for call in calls if call.outcome == "ratelimited"]
    assert calls[calls.index(limited) + 1].time - limited.time >= 1.9


@pytest.mark.parametrize("text", [MIGRATION, TIMELY], ids=["recap", "requirements"])
def test_open_cards_whose_message_is_deleted_are_posted_again(slack, thread, text):
    slack.bo.delete_message(thread.says(text))
    thread.click(slack.ana, "Approve", text)
    thread.card(text, "✅")
    assert len(thread.messages) == 3


def test_a_deleted_status_message_breaks_no_link_to_its_meeting(slack, thread):
    slack.bo.delete_message(thread.messages[0])
    assert "MTG-001" in slack.ana.open_home().words
    assert slack.drop().says("read this transcript before").links


def test_a_click_that_did_not_count_is_not_acknowledged_unless_its_reason_arrives(slack, thread):
    slack.workspace.fail("chat.postEphemeral", 500)
    slack.workspace.fail("response_url", 500)
    assert "did not respond" in slack.guest.click(thread.recap, "Approve", POSTGRES)


def test_a_step_that_slack_does_not_answer_waits_and_goes_on(slack, connect):
    connect(poll_seconds=60)
    thread = slack.meeting()
    slack.workspace.fail("chat.getPermalink", 500)
    thread.click(slack.ana, "Approve", TIMELY)
    status = thread.says("No usable answer came from Slack")
    assert ("keep trying" in status.words, "Retry" in status.buttons) == (True, False)
    slack.wait(lambda: "keep trying" not in thread.words)


@pytest.mark.parametrize("method", ["auth.test", "apps.connections.open"])
def test_a_refused_token_stops_the_start(slack, start, method):
    slack.workspace.fail(method, "invalid_auth")
    with pytest.raises(BadSettings, match=r"refused SLACK_\w+_TOKEN \(invalid_auth\)"):
        start()
