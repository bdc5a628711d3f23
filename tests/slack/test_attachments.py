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
def restart(office, settings):
    writer = agent(
        "writer", (Paper, Parcel), lambda *_: [Paper(key="paper", text=FIRST), Parcel(text="Boxed")]
    )
    routing = Routing(routes={Meeting: [writer]}, gates={Paper: always}, writes={})
    slack = {
        "slack_api_url": office.server.api_url,
        "slack_bot_token": SecretStr(office.workspace.bot_token),
        "slack_app_token": SecretStr(office.workspace.app_token),
    }

    def restart():
        stack.close()
        stack.enter_context(app.running(settings.model_copy(update=slack), routing))
        office.wait(lambda: office.workspace.connected)

    with ExitStack() as stack:
        restart()
        yield restart


pytestmark = pytest.mark.usefixtures("restart")


def attached(thread):
    return thread.office.workspace.attachments(thread.channel, thread.ts)


def carriers(thread):
    return [message for message in thread.messages if message.file]


def kept(office):
    """The bot's files that Slack still holds, shared or not."""
    return [f for f in office.workspace.team.files if f.user == office.workspace.bot_user and not f.deleted]


def drawn(office):
    thread = office.drop()
    thread.says("Boxed")
    office.wait(lambda: attached(thread))
    return thread


def edit(office, thread, text):
    thread.click(office.ana, "Edit", FIRST)
    office.wait(lambda: office.ana.modal)
    assert office.ana.submit({"Text": text}) == {}


def test_the_whole_text_follows_its_card_once_and_is_not_read_back(office, restart):
    thread = drawn(office)
    [carrier] = carriers(thread)
    assert thread.says(FIRST).ts < carrier.ts
    office.workspace.redeliver()
    restart()
    thread.click(office.ana, "Approve", FIRST)
    thread.card(FIRST, "Approved")
    assert attached(thread) == whole()
    assert [call.params["token"] for call in office.calls(UPLOAD)] == [""]
    assert [call.params["file"] for call in office.calls("download")] == [thread.upload.file]


def test_the_shortcut_does_not_read_the_bots_own_file(office):
    thread = drawn(office)
    office.ana.shortcut(carriers(thread)[0], "read_transcript")
    assert "I wrote that file" in "".join(message.words for message in office.ana.ephemerals)
    assert len(office.calls("download")) == 1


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
def test_a_fault_delays_the_file_and_makes_no_second(office, method, how):
    office.workspace.delay_shares(0)
    office.workspace.fail(method, how)
    thread = drawn(office)
    assert (attached(thread), len(kept(office))) == (whole(), 1)
    assert len([call for call in office.calls(COMPLETE) if call.outcome in ("ok", "drop_after")]) == 1


@pytest.mark.long
@pytest.mark.parametrize("method", [ADDRESS, UPLOAD])
def test_an_outage_of_any_length_delays_the_file_and_no_message(office, method):
    office.workspace.fail(method, 503, times=999)
    thread = office.drop()
    thread.says("Boxed")
    office.wait(lambda: len(office.calls(method)) > TRIES)
    office.workspace.recover()
    office.wait(lambda: attached(thread) == whole())


def test_a_file_that_is_shared_after_the_search_for_it_is_not_left_beside_its_successor(office):
    office.workspace.delay_shares(TIMEOUT + 1)
    office.workspace.fail(COMPLETE, "drop_after")
    thread = office.drop()
    office.wait(lambda: office.calls(COMPLETE))
    office.workspace.delay_shares(0)
    office.wait(lambda: len(carriers(thread)) == 2)
    assert (attached(thread), len(kept(office))) == (whole(), 1)


def test_a_new_revision_replaces_the_file_and_its_message(office):
    thread = drawn(office)
    edit(office, thread, "Varnish it")
    office.wait(lambda: attached(thread) == whole("Varnish it") and len(carriers(thread)) == 1)
    assert len(kept(office)) == 1


@pytest.mark.parametrize("how", [None, "drop_after"])
def test_forgetting_deletes_the_file(office, how):
    thread = drawn(office)
    if how:
        office.workspace.fail("files.delete", how)
    office.ana.command(office.channel, "/countersign forget MTG-001")
    office.wait(lambda: not carriers(thread))
    assert kept(office) == []


@pytest.mark.parametrize("refusal", ["missing_scope", "file_uploads_disabled"])
def test_where_files_are_refused_the_thread_is_drawn_and_the_bot_stops_asking(office, caplog, refusal):
    if refusal == "missing_scope":
        office.workspace.scopes.discard("files:write")
    else:
        office.workspace.fail(ADDRESS, refusal, times=99)
    thread = office.drop()
    thread.says("Boxed")
    office.wait(
        lambda: f"Gave up attaching PAP-001.md. Slack answered {ADDRESS} with {refusal}" in caplog.text
    )
    thread.click(office.ana, "Approve", FIRST)
    thread.card(FIRST, "Approved")
    time.sleep(0.5)
    assert (len(office.calls(ADDRESS)), attached(thread)) == (TRIES, [])


@pytest.mark.usefixtures("as_the_ledger")
def test_nothing_is_uploaded_to_an_address_that_is_not_slacks(office):
    elsewhere = Api(office.workspace.bot_token, "http://127.0.0.1:9/api/")
    with pytest.raises(Failure, match="not Slack's"):
        elsewhere.upload(f"{office.server.url}upload/F1", b"The plan")
    assert office.calls(UPLOAD) == []
