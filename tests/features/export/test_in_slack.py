"""`/countersign export`, and `countersign records` beside the running bot."""

import json

from bot.store import saved_names
from tests.support.command import countersign
from tests.support.meeting import AUDITED, TIMELY


def files_of(person):
    return [message for message in person.dms if message.file]


def test_only_the_person_gets_the_files_once_and_the_terminal_has_the_same(slack, thread, settings, tmp_path):
    slack.bo.command(slack.channel, "/countersign export")
    slack.told(slack.bo, "Nothing is approved here yet")
    thread.click(slack.ana, "Approve", TIMELY)
    thread.card(TIMELY, "Approved")
    slack.bo.command(slack.channel, "/countersign export pdf")
    slack.told(slack.bo, "html, csv, json")

    slack.workspace.fail("files.getUploadURLExternal", 503)
    slack.bo.command(slack.channel, "/countersign export")
    slack.wait(lambda: len(files_of(slack.bo)) == 3)
    page, table, listed = (slack.bo.open_file(message).decode() for message in files_of(slack.bo))
    assert "<title>#product: " in page
    assert all(TIMELY in text and AUDITED not in text for text in (page, table, listed))
    assert [(one["id"], one["approved_by"]) for one in json.loads(listed)] == [("REQ-001", "Ana Ruiz")]
    assert len(slack.calls("files.completeUploadExternal")) == 3

    slack.wait(lambda: saved_names.read(settings.home).names)
    home = {"COUNTERSIGN_HOME": str(settings.home), "DATABASE_URL": settings.database_url or ""}
    done = countersign(tmp_path, "records", "--project", slack.channel.id, "--json", **home)
    assert [one | {"project": ""} for one in json.loads(done.stdout)] == [
        one | {"project": ""} for one in json.loads(listed)
    ]

    slack.ana.command(slack.ana.dm, "/countersign export json")
    assert TIMELY in slack.ana.open_file(slack.wait(lambda: files_of(slack.ana))[0]).decode()


def test_someone_who_leaves_before_it_is_sent_gets_nothing(slack, thread):
    thread.click(slack.ana, "Approve", TIMELY)
    thread.card(TIMELY, "Approved")
    slack.workspace.fail("conversations.open", 429, retry_after=1)
    slack.guest.command(slack.channel, "/countersign export")
    slack.guest.leave(slack.channel)
    slack.wait(lambda: any("no longer in the channel" in message.words for message in slack.guest.dms))
    assert files_of(slack.guest) == []
