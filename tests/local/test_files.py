"""The bot's own uploads, made by Slack's SDK."""

import httpx2
import pytest
from slack_sdk.errors import SlackApiError

from bot.local.errors import Impossible


def error(method, **arguments):
    with pytest.raises(SlackApiError) as refusal:
        method(**arguments)
    return refusal.value.response["error"]


def test_an_upload_is_shared_a_moment_later_and_can_be_deleted(workspace, client, channel, ana):
    workspace.delay_shares(0.5)
    ts = ana.say(channel, "Here").ts
    answer = client.files_upload_v2(
        filename="plan.md", content="Café", channel=channel.id, thread_ts=ts, initial_comment="Mine"
    )
    assert workspace.thread(channel, ts) == []
    [message] = workspace.wait(lambda: workspace.thread(channel, ts))
    assert (message.words, ana.open_file(message)) == ("Mine", "Café".encode())
    assert workspace.attachments(channel, ts) == [("plan.md", "Café")]

    client.files_delete(file=answer["file"]["id"])
    assert (workspace.attachments(channel, ts), len(workspace.thread(channel, ts))) == ([], 1)
    assert error(client.files_delete, file=message.file) == "file_deleted"
    with pytest.raises(Impossible):
        ana.open_file(message)


def test_a_document_goes_to_a_dm_by_its_id_or_to_a_thread_and_is_served_as_a_download(
    workspace, server, client, channel, ana
):
    document = {"filename": "minutes.docx", "file": b"PK\x03\x04\x00\xff"}
    assert error(client.files_upload_v2, channel=ana.id, **document) == "channel_not_found"
    ts = ana.say(channel, "Here").ts
    client.files_upload_v2(channel=channel.id, thread_ts=ts, **document)
    client.files_upload_v2(channel=client.conversations_open(users=ana.id)["channel"]["id"], **document)
    workspace.wait(lambda: ana.dms and workspace.thread(channel, ts))
    for message in (*ana.dms, *workspace.thread(channel, ts)):
        served = httpx2.get(f"{server.url}as/{ana.id}/file/{message.ts}")
        assert served.content == ana.open_file(message) == document["file"]
        assert served.headers["content-disposition"] == "attachment; filename*=UTF-8''minutes.docx"
    assert [name for name, _ in workspace.attachments(channel, ts)] == ["minutes.docx"]


def test_an_upload_is_completed_once_and_only_with_all_its_bytes(workspace, client, channel):
    assert error(client.files_getUploadURLExternal, filename="a.md", length=0) == "invalid_arguments"
    ticket = client.files_getUploadURLExternal(filename="a.md", length=4)
    where = {"files": [{"id": ticket["file_id"]}], "channel_id": channel.id}
    complete = client.files_completeUploadExternal
    assert httpx2.post(ticket["upload_url"], content="Café".encode()).status_code == 400
    assert error(complete, **where) == "file_not_found"
    assert httpx2.post(ticket["upload_url"], content=b"Cafe").status_code == 200
    elsewhere = workspace.add_channel("elsewhere", bot=False)
    assert error(complete, **where | {"channel_id": elsewhere.id}) == "not_in_channel"
    assert error(complete, **where, blocks=[{"type": "rich_text"}]) == "invalid_blocks"
    complete(**where)
    assert error(complete, **where) == "file_not_found"


def test_the_bot_needs_the_scope_and_deletes_only_its_own(workspace, client, channel, ana):
    assert error(client.files_delete, file=ana.upload(channel, "a.txt", "a").file) == "cant_delete_file"
    workspace.scopes.discard("files:write")
    assert error(client.files_getUploadURLExternal, filename="a.md", length=1) == "missing_scope"


def test_a_file_opens_only_for_those_who_see_its_channel(workspace, server, ana, ben):
    upload = ana.upload(workspace.add_channel("leads", private=True, members=[ana]), "a.txt", "Ours")
    answers = [httpx2.get(f"{server.url}as/{person.id}/file/{upload.ts}") for person in (ana, ben)]
    assert [(answer.status_code, "Ours" in answer.text) for answer in answers] == [(200, True), (409, False)]
