"""A record's whole text is in its thread as one file, whatever Slack does with the requests."""

import time
from contextlib import ExitStack

import pytest
from pydantic import SecretStr

from agents.base import Failure
from agents.records.meeting import Meeting
from bot import app
from bot.routing import Routing, always
from bot.slack.api import TIMEOUT, Api
from bot.slack.attachments import TRIES
from tests.support.meeting import SPEECH, vtt
from tests.support.toys import Parcel, Toy, agent

ADDRESS, UPLOAD, COMPLETE = "files.getUploadURLExternal", "upload", "files.completeUploadExternal"
FIRST = "Paint it <!channel> & café ✓"

pytestmark = pytest.mark.long


class Paper(Toy, frozen=True):
    kind, prefix, plural = "paper", "PAP", "Papers"

    def document(self):
        """It would pass for a transcript."""
        return f"{vtt(SPEECH[1:]).decode()}\nNOTE {self.text}\n"


def whole(text=FIRST):
    return [("PAP-001.md", Paper(text=text).document())]


@pytest.fixture
def restart(slack, settings):
    writer = agent(
        "writer", (Paper, Parcel), lambda *_: [Paper(key="paper", text=FIRST), Parcel(text="Boxed")]
    )
    routing = Routing(routes={Meeting: [writer]}, gates={Paper: always}, writes={})
    changes = {
        "slack_api_url": slack.server.api_url,
        "slack_bot_token": SecretStr(slack.workspace.bot_token),
        "slack_app_token": SecretStr(slack.workspace.app_token),
    }

    def restart():
        stack.close()
        stack.enter_context(app.running(settings.model_copy(update=changes), routing))
        slack.wait(lambda: slack.workspace.connected)

    with ExitStack() as stack:
        restart()
        yield restart


pytestmark = pytest.mark.usefixtures("restart")


def attached(thread):
    return thread.slack.workspace.attachments(thread.channel, thread.ts)


def carriers(thread):
    return [message for message in thread.messages if message.file]


def kept(slack):
    """The bot's files that Slack still holds, shared or not."""
    return [f for f in slack.workspace.team.files if f.user == slack.workspace.bot_user and not f.deleted]


def drawn(slack):
    thread = slack.drop()
    thread.says("Boxed")
    slack.wait(lambda: attached(thread))
    return thread


def edit(slack, thread, text):
    thread.click(slack.ana, "Edit", FIRST)
    slack.wait(lambda: slack.ana.modal)
    assert slack.ana.submit({"Text": text}) == {}


def test_the_whole_text_follows_its_card_once_and_is_not_read_back(slack, restart):
    thread = drawn(slack)
    [carrier] = carriers(thread)
    assert thread.says(FIRST).ts < carrier.ts
    slack.workspace.redeliver()
    restart()
    thread.click(slack.ana, "Approve", FIRST)
    thread.card(FIRST, "Approved")
    assert attached(thread) == whole()
    assert [call.params["token"] for call in slack.calls(UPLOAD)] == [""]
    assert [call.params["file"] for call in slack.calls("download")] == [thread.upload.file]


def test_the_shortcut_does_not_read_the_bots_own_file(slack):
    thread = drawn(slack)
    slack.ana.shortcut(carriers(thread)[0], "read_transcript")
    assert "I wrote that file" in "".join(message.words for message in slack.ana.ephemerals)
    assert len(slack.calls("download")) == 1


@pytest.mark.parametrize(
    ("method", "how"),
    [
        (ADDRESS, "drop_after"),
        (UPLOAD, 500),
        (COMPLETE, 429),
        (COMPLETE, "drop_before"),
        (COMPLETE, "drop_after"),
    ],
)
@pytest.mark.long
def test_a_fault_delays_the_file_and_makes_no_second(slack, method, how):
    slack.workspace.delay_shares(0)
    slack.workspace.fail(method, how)
    thread = drawn(slack)
    assert (attached(thread), len(kept(slack))) == (whole(), 1)
    assert len([call for call in slack.calls(COMPLETE) if call.outcome in ("ok", "drop_after")]) == 1


@pytest.mark.long
@pytest.mark.parametrize("method", [ADDRESS, UPLOAD])
def test_an_outage_of_any_length_delays_the_file_and_no_message(slack, method):
    slack.workspace.fail(method, 503, times=999)
    thread = slack.drop()
    thread.says("Boxed")
    slack.wait(lambda: len(slack.calls(method)) > TRIES)
    slack.workspace.recover()
    slack.wait(lambda: attached(thread) == whole())


@pytest.mark.long
def test_a_file_that_is_shared_after_the_search_for_it_is_not_left_beside_its_successor(slack):
    slack.workspace.delay_shares(TIMEOUT + 1)
    slack.workspace.fail(COMPLETE, "drop_after")
    thread = slack.drop()
    slack.wait(lambda: slack.calls(COMPLETE))
    slack.workspace.delay_shares(0)
    slack.wait(lambda: len(carriers(thread)) == 2)
    assert (attached(thread), len(kept(slack))) == (whole(), 1)


def test_a_new_revision_replaces_the_file_and_its_message(slack):
    thread = drawn(slack)
    edit(slack, thread, "Varnish it")
    slack.wait(lambda: attached(thread) == whole("Varnish it") and len(carriers(thread)) == 1)
    assert len(kept(slack)) == 1


@pytest.mark.parametrize("how", [None, "drop_after"])
def test_forgetting_deletes_the_file(slack, how):
    thread = drawn(slack)
    if how:
        slack.workspace.fail("files.delete", how)
    slack.ana.command(slack.channel, "/countersign forget MTG-001")
    slack.wait(lambda: not carriers(thread))
    assert kept(slack) == []


@pytest.mark.parametrize("refusal", ["missing_scope", "file_uploads_disabled"])
def test_where_files_are_refused_the_thread_is_drawn_and_the_bot_stops_asking(slack, caplog, refusal):
    if refusal == "missing_scope":
        slack.workspace.scopes.discard("files:write")
    else:
        slack.workspace.fail(ADDRESS, refusal, times=99)
    thread = slack.drop()
    thread.says("Boxed")
    slack.wait(
        lambda: f"Gave up attaching PAP-001.md. Slack answered {ADDRESS} with {refusal}" in caplog.text
    )
    thread.click(slack.ana, "Approve", FIRST)
    thread.card(FIRST, "Approved")
    time.sleep(0.5)
    assert (len(slack.calls(ADDRESS)), attached(thread)) == (TRIES, [])


@pytest.mark.usefixtures("as_the_ledger")
def test_nothing_is_uploaded_to_an_address_that_is_not_slacks(slack):
    elsewhere = Api(slack.workspace.bot_token, "http://127.0.0.1:9/api/")
    with pytest.raises(Failure, match="not Slack's"):
        elsewhere.upload(f"{slack.server.url}upload/F1", b"The plan")
    assert slack.calls(UPLOAD) == []
