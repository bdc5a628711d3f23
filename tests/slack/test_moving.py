"""A team's threads, across a move to PostgreSQL and the restoring of a backup."""

import threading

import pytest

from bot.store.backup import back_up
from bot.store.transfer import copy_to
from tests.support.meeting import AUDITED, SPEECH, TIMELY, vtt

pytestmark = pytest.mark.long

LONGER = vtt([*SPEECH, ("Bo Lind", "Bye.")])


@pytest.fixture
def database_url():
    """Each begins on SQLite, even with --postgres."""


def test_after_a_copy_old_cards_work_unfinished_steps_go_on_and_nothing_is_posted_again(
    bare_postgres_url, slack, start, script, settings
):
    start()
    thread = slack.meeting()
    reached, release = threading.Event(), threading.Event()
    script.first["MinutesReply"] = [lambda: reached.set() or (release.wait(60) and None)]
    unfinished = slack.drop(LONGER)
    assert reached.wait(60)
    threading.Timer(1, release.set).start()
    start.stop()
    before = [message.ts for message in thread.messages]
    assert "Checks" not in unfinished.headings

    copy_to(settings.home / "bot.db", bare_postgres_url)
    start(database_url=bare_postgres_url)
    thread.click(slack.bo, "Approve", AUDITED)
    thread.card(AUDITED, "Approved")
    unfinished.finished()
    assert [message.ts for message in thread.messages] == before
    assert len(unfinished.messages) == len(before)


def test_a_restored_backup_asks_again_for_what_was_decided_since_and_refuses_later_cards(
    slack, start, settings, tmp_path
):
    start()
    thread = slack.meeting()
    back_up(settings.bot_database, tmp_path / "backup.db")
    thread.click(slack.ana, "Reject", TIMELY)
    thread.card(TIMELY, "Rejected")
    later = slack.meeting(data=LONGER)
    old_card = later.says(AUDITED)
    start.stop()

    start(database_url=f"sqlite:///{tmp_path}/backup.db")
    slack.wait(lambda: "Rejected" not in thread.card(TIMELY))
    thread.click(slack.ana, "Approve", TIMELY)
    thread.card(TIMELY, "Approved")
    slack.meeting(data=LONGER)
    slack.bo.click(old_card, "Reject", AUDITED)
    slack.told(slack.bo, "It may belong to an earlier database")
