"""Who may approve and spend, and what each person is shown."""

import httpx2
import pytest

from bot.settings import Config
from tests.support.meeting import POSTGRES


@pytest.mark.parametrize("kind", ["guest", "outsider", "bot", "passer-by"])
def test_only_a_full_member_of_the_channel_may_act(office, thread, kind):
    person = office.workspace.add_user("Someone", **({} if kind == "passer-by" else {kind: True}))
    if kind != "passer-by":
        person.join(office.channel)
    for button in ("Approve", "Reject", "Edit"):
        thread.click(person, button, POSTGRES)
    assert [told.words for told in person.ephemerals] == [
        "Only full members of this channel can do that."
    ] * 3
    assert person.modal is None
    thread.click(office.ana, "Approve", POSTGRES)
    thread.card("DEC-001  ·", "Approved by @Ana Ruiz")


def test_someone_who_leaves_with_a_modal_open_cannot_submit_it(office, thread):
    thread.click(office.bo, "Edit", POSTGRES)
    office.bo.leave(office.channel)
    office.wait(lambda: not office.workspace.unacknowledged)
    assert "Only full members" in office.bo.submit({"Statement": "Use SQLite."})["Statement"]


def test_listed_approvers_are_the_only_ones(office, start):
    project = {"channels": [office.channel.id], "approvers": [office.ana.id]}
    start(config=Config.model_validate({"projects": {"app": project}}))
    thread = office.meeting()
    thread.click(office.bo, "Approve", POSTGRES)
    office.told(office.bo, "Only this project's approvers")


def test_a_guests_upload_spends_nothing_until_a_member_starts_it(office, bot, claude):
    thread = office.drop(by=office.guest)
    office.guest.click(thread.says("Press Start"), "Start")
    office.told(office.guest, "Only full members")
    office.guest.command(office.channel, "/countersign run minutes Ana: We will ship it.")
    assert (len(office.guest.ephemerals), claude.requests) == (2, [])
    office.ana.click(thread.says("Press Start"), "Start")
    thread.card(POSTGRES)


def test_home_and_commands_show_nothing_of_other_channels(office, bot):
    secret = office.workspace.add_channel("board", private=True, members=[office.ana])
    office.meeting(channel=secret, name="Takeover.vtt")
    assert "Takeover" in office.ana.open_home().words
    for person in (office.bo, office.guest):
        home = person.open_home()
        assert ("How it works" in home.words, "Takeover" in home.words, home.buttons) == (True, False, [])
    for command in ("status", "forget", "forget MTG-001"):
        office.ana.command(office.channel, f"/countersign {command}")
    assert [("Takeover" in m.words, "erased" in m.words) for m in office.ana.ephemerals] == [
        (False, False)
    ] * 3


def test_over_http_an_unsigned_request_is_refused(office, start):
    event = {"type": "event_callback", "event": {"type": "file_deleted", "file_id": "F1"}}
    assert httpx2.post(start(http=True), json=event, trust_env=False).status_code == 401
