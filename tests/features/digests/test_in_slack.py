import time

import pytest

from bot.events.dispatcher import TRIES
from tests.support.clock import quick
from tests.support.meeting import TIMELY


def posted(office, words):
    return [message for message in office.workspace.messages(office.channel) if words in message.words]


@pytest.mark.both_databases
def test_a_schedule_is_set_in_a_modal_and_kept_in_its_own_time_zone(clock, office, start):
    start(config=quick())
    office.guest.command(office.channel, "/countersign schedule")
    office.told(office.guest, "Only full members")

    office.meeting().click(office.ana, "Approve", TIMELY)
    office.ana.command(office.channel, "/countersign schedule")
    assert office.ana.modal.fields["Daily digest: days"] == ["mon", "tue", "wed", "thu", "fri"]
    wanted = {"Daily digest: days": [], "Weekly digest: days": ["Tuesday"], "Weekly digest: time": "17:30"}
    assert list(office.ana.submit(wanted | {"Time zone": "Atlantis"})) == ["Time zone"]
    assert office.ana.submit(wanted | {"Time zone": "tokyo", "Alerts: days": []}) == {}
    assert (
        "Daily digest: off\nWeekly digest: Tuesdays at 17:30" in office.told(office.ana, "Asia/Tokyo").words
    )

    # Slack is down for more tries than any other event gets.
    office.workspace.fail("conversations.info", 500, times=TRIES + 1)
    for minute in range(TRIES + 2):
        tried = len(office.calls("conversations.info"))
        clock.to(f"2026-03-03 17:{30 + 2 * minute}", "Asia/Tokyo")
        office.wait(lambda tried=tried: len(office.calls("conversations.info")) > tried)
        time.sleep(0.1)
    office.wait(lambda: posted(office, "Start at the top."))
    (weekly,) = posted(office, "Weekly digest, Tue 3 Mar")
    assert (TIMELY in weekly.words, weekly.pings, len(weekly.links)) == (True, ["@Ana Ruiz"], 2)
    assert posted(office, "Daily digest") == []

    office.bo.click(weekly, "Reject")
    assert TIMELY not in office.wait(lambda: posted(office, "Rejected by @Bo Lind"))[0].words
    office.bo.command(office.channel, "/countersign status")
    assert "OCC-" not in office.told(office.bo, "MTG-001").words


def test_a_digest_on_demand_is_for_members_and_with_no_key_has_the_facts_alone(office, start):
    start(anthropic_api_key=None)
    office.drop().says("👉 Review")
    office.guest.command(office.channel, "/countersign digest")
    office.told(office.guest, "Only full members")
    office.bo.command(office.channel, "/countersign digest hourly")
    office.told(office.bo, "daily or weekly")
    office.bo.command(office.channel, "/countersign digest Weekly")
    (digest,) = office.wait(lambda: posted(office, "digest"))
    assert all(words in digest.words for words in ("Weekly", "on @Ana Ruiz", "Offline"))
