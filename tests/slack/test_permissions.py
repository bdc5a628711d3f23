"""Who may approve and spend, and what each person is shown."""

import httpx2
import pytest

from bot.settings import Config
from tests.support.meeting import POSTGRES, TIMELY


@pytest.mark.parametrize("kind", ["guest", "outsider", "bot", "passer-by"])
def test_only_a_full_member_of_the_channel_may_act(slack, thread, kind):
    person = slack.workspace.add_user("Someone", **({} if kind == "passer-by" else {kind: True}))
    if kind != "passer-by":
        person.join(slack.channel)
    for button in ("Approve", "Reject", "Edit"):
        thread.click(person, button, POSTGRES)
        thread.click(person, button, TIMELY)
    for button in ("rest", "Reject"):
        assert person.click(thread.recap, button) is None
    assert [told.words for told in person.ephemerals] == [
        "Only full members of this channel can do that."
    ] * 8
    assert person.modal is None
    thread.click(slack.ana, "Approve", POSTGRES)
    thread.approved(POSTGRES)
    assert "Approved by @Ana Ruiz" in thread.recap.words


def test_someone_who_leaves_with_a_modal_open_cannot_submit_it(slack, thread):
    thread.click(slack.bo, "Edit", POSTGRES)
    slack.bo.leave(slack.channel)
    slack.wait(lambda: not slack.workspace.unacknowledged)
    assert "Only full members" in slack.bo.submit({"Statement": "Use SQLite."})["Statement"]


def test_listed_approvers_are_the_only_ones(slack, start):
    project = {"channels": [slack.channel.id], "approvers": [slack.ana.id]}
    start(config=Config.model_validate({"projects": {"app": project}}))
    thread = slack.meeting()
    thread.click(slack.bo, "Approve", POSTGRES)
    slack.told(slack.bo, "Only this project's approvers")


def test_a_guests_upload_spends_nothing_until_a_member_starts_it(slack, bot, claude):
    thread = slack.drop(by=slack.guest)
    slack.guest.click(thread.says("Press Start"), "Start")
    slack.told(slack.guest, "Only full members")
    slack.guest.command(slack.channel, "/countersign run minutes Ana: We will ship it.")
    assert (len(slack.guest.ephemerals), claude.requests) == (2, [])
    slack.ana.click(thread.says("Press Start"), "Start")
    thread.card(POSTGRES)


def test_home_and_commands_show_nothing_of_other_channels(slack, bot):
    secret = slack.workspace.add_channel("board", private=True, members=[slack.ana])
    slack.meeting(channel=secret, name="Takeover.vtt")
    assert "Takeover" in slack.ana.open_home().words
    for person in (slack.bo, slack.guest):
        home = person.open_home()
        assert ("How it works" in home.words, "Takeover" in home.words, home.buttons) == (True, False, [])
    for command in ("status", "forget", "forget MTG-001"):
        slack.ana.command(slack.channel, f"/countersign {command}")
    assert [("Takeover" in m.words, "erased" in m.words) for m in slack.ana.ephemerals] == [
        (False, False)
    ] * 3


def test_over_http_an_unsigned_request_is_refused(slack, start):
    event = {"type": "event_callback", "event": {"type": "file_deleted", "file_id": "F1"}}
    assert httpx2.post(start(http=True), json=event, trust_env=False).status_code == 401
