"""A stored event and an undrawn thread outlast a passing fault, and go on soon after it."""

import datetime as dt
import resource

import pytest
import time_machine
from sqlalchemy import select, update

from bot.events.dispatcher import TRIES
from bot.store.tables import InboxRow
from tests.support.command import SCRIPT
from tests.support.meeting import MIGRATION


def later(**span):
    return time_machine.travel(dt.datetime.now(dt.UTC) + dt.timedelta(**span))


def failed(slack, method):
    return len([call for call in slack.calls(method) if call.outcome != "ok"])


def try_now(database):
    """Ends the pause of whatever waits."""
    with database.write() as session:
        session.execute(update(InboxRow).where(InboxRow.due > 0).values(due=1))


@pytest.mark.parametrize(
    ("method", "how"),
    [
        ("files.info", 503),
        *(
            pytest.param(*fault, marks=pytest.mark.long)
            for fault in [("files.info", "token_revoked"), ("download", "drop_before")]
        ),
    ],
)
def test_an_upload_outlasts_any_number_of_passing_faults(slack, start, database, method, how):
    start(http=True)
    slack.workspace.fail(method, how, times=999)
    upload = slack.drop(b"", "call.vtt")
    slack.wait(lambda: failed(slack, method))
    with later(hours=23):
        slack.wait(lambda: try_now(database) or failed(slack, method) > TRIES)
        assert upload.messages == []
        slack.workspace.recover()
        slack.wait(lambda: try_now(database) or "empty" in upload.words)
        start.stop()


def test_after_a_day_people_are_told_and_get_their_words_back(slack, start):
    start(http=True)
    for method in ("files.info", "conversations.info"):
        slack.workspace.fail(method, 503, times=999)
    upload = slack.drop()
    slack.bo.say(slack.channel, "@Countersign who pays for <storage>?")
    slack.wait(lambda: failed(slack, "files.info") and failed(slack, "conversations.info"))
    with later(hours=25):
        upload.says("Upload it again")
        (told,) = slack.wait(lambda: slack.bo.dms)
        start.stop()
    assert "I couldn't answer your question in #product" in told.words
    assert "You wrote: who pays for <storage>?" in told.words


@pytest.mark.long
def test_nothing_is_given_up_while_nobody_can_be_told(slack, start, database):
    start(http=True)
    slack.workspace.take_api_down()
    upload = slack.drop(b"", "call.vtt")
    slack.wait(lambda: failed(slack, "files.info"))
    with later(days=3):
        slack.wait(lambda: failed(slack, "chat.postMessage") and failed(slack, "conversations.replies"))
        slack.workspace.recover()
        upload.says("empty")
        start.stop()
    assert len(upload.messages) == 1


def test_a_refusal_that_does_not_pass_is_told_within_a_few_tries(slack, bot, database):
    slack.workspace.fail("files.info", "access_denied", times=999)
    upload = slack.drop()
    slack.wait(lambda: try_now(database) or "access_denied" in upload.words)
    assert failed(slack, "files.info") == TRIES
    with database.read() as session:
        assert session.scalar(select(InboxRow.tries).where(InboxRow.key.startswith("upload"))) == TRIES - 1


def wait_for_a_long_pause(slack, caplog):
    slack.wait(lambda: "will try again in 8 s" in caplog.text)


@pytest.mark.parametrize("fault", ["removal", "archiving", "outage"])
@pytest.mark.long
def test_a_thread_is_drawn_at_once_when_it_can_be_again(slack, bot, script, claude, caplog, fault):
    workspace, ana, channel = slack.workspace, slack.ana, slack.channel
    begin, end = {
        "removal": (lambda: ana.remove_bot(channel), lambda: ana.invite_bot(channel)),
        "archiving": (lambda: ana.archive(channel), lambda: ana.archive(channel, False)),
        "outage": (workspace.take_api_down, workspace.recover),
    }[fault]
    begun = []

    def answer(request):
        if request.title == "PriorityReply" and not begun:
            begun.append(begin())
        return script(request)

    claude.answer = answer
    thread = slack.drop()
    wait_for_a_long_pause(slack, caplog)
    before, posts = len(thread.messages), len(slack.calls("chat.postMessage"))
    calls = len(slack.calls("chat.update")) + len(slack.calls("conversations.replies")) + posts
    end()
    methods = ("chat.update", "chat.postMessage", "conversations.replies")
    slack.wait(lambda: sum(len(slack.calls(method)) for method in methods) > calls, 6)
    thread.finished()
    assert len(thread.messages) > before
    assert len(set(thread.headings)) == len(thread.headings)


def test_a_message_that_slack_refuses_leaves_a_plain_notice_until_it_is_taken(slack, thread):
    page = thread.says(MIGRATION)
    slack.workspace.fail("chat.update", "msg_too_long", times=1)
    thread.click(slack.ana, "Approve", MIGRATION)
    thread.approved(MIGRATION)
    updates = [call.params for call in slack.calls("chat.update") if call.params["ts"] == page.ts]
    (notice,) = [
        one for one in updates if "Slack refused to show a message here (msg_too_long)" in one["text"]
    ]
    assert (notice["blocks"], thread.says(MIGRATION).ts) == ([], page.ts)


def test_a_post_that_is_always_refused_is_one_notice_and_holds_up_no_other(slack, bot):
    slack.workspace.fail("chat.postMessage", "msg_too_long")
    slack.workspace.fail("chat.update", "msg_too_long", times=999)
    thread = slack.drop()
    slack.wait(lambda: "Checks" in thread.headings)
    slack.wait(lambda: failed(slack, "chat.update") > 1)
    assert ["Slack refused to show" in one.words for one in thread.messages[:2]] == [True, False]
    assert thread.words.count("Slack refused to show") == 1
    slack.workspace.recover()
    thread.finished()
    assert "Slack refused" not in thread.words


@pytest.mark.sqlite
@pytest.mark.long
def test_what_came_before_and_during_a_full_disk_is_answered_once_after_it(slack, process):
    workspace = slack.workspace
    process.restart(SCRIPT, "serve")
    workspace.fail("files.info", 429, retry_after=2)
    before = slack.drop(b"", "before.vtt")
    slack.wait(lambda: slack.calls("files.info"))
    limits = resource.prlimit(process.running.pid, resource.RLIMIT_FSIZE)
    resource.prlimit(process.running.pid, resource.RLIMIT_FSIZE, (1, limits[1]))
    during = slack.drop(b"", "during.vtt")
    slack.wait(lambda: sum(ack.latency == float("inf") for ack in workspace.acks) >= 2)
    workspace.lose_events()
    assert len(slack.calls("files.info")) <= 2
    resource.prlimit(process.running.pid, resource.RLIMIT_FSIZE, limits)
    during.says("empty")
    before.says("empty")
    assert (len(before.messages), len(during.messages)) == (1, 1)
