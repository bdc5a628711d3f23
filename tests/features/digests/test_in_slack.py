import time

import pytest

from bot.events.dispatcher import TRIES
from tests.support.clock import quick
from tests.support.meeting import TIMELY


def posted(slack, words):
    return [message for message in slack.workspace.messages(slack.channel) if words in message.words]


@pytest.mark.long
@pytest.mark.both_databases
def test_a_schedule_is_set_in_a_modal_and_kept_in_its_own_time_zone(clock, slack, start):
    start(config=quick())
    slack.guest.command(slack.channel, "/countersign schedule")
    slack.told(slack.guest, "Only full members")

    slack.meeting().click(slack.ana, "Approve", TIMELY)
    slack.ana.command(slack.channel, "/countersign schedule")
    assert slack.ana.modal.fields["Daily digest: days"] == ["mon", "tue", "wed", "thu", "fri"]
    wanted = {"Daily digest: days": [], "Weekly digest: days": ["Tuesday"], "Weekly digest: time": "17:30"}
    assert list(slack.ana.submit(wanted | {"Time zone": "Atlantis"})) == ["Time zone"]
    assert slack.ana.submit(wanted | {"Time zone": "tokyo", "Alerts: days": []}) == {}
    assert "Daily digest: off\nWeekly digest: Tuesdays at 17:30" in slack.told(slack.ana, "Asia/Tokyo").words

    # Slack is down for more tries than any other event gets.
    slack.workspace.fail("conversations.info", 500, times=TRIES + 1)
    for minute in range(TRIES + 2):
        tried = len(slack.calls("conversations.info"))
        clock.to(f"2026-03-03 17:{30 + 2 * minute}", "Asia/Tokyo")
        slack.wait(lambda tried=tried: len(slack.calls("conversations.info")) > tried)
        time.sleep(0.1)
    slack.wait(lambda: posted(slack, "Start at the top."))
    (weekly,) = posted(slack, "Weekly digest, Tue 3 Mar")
    assert (TIMELY in weekly.words, weekly.pings, len(weekly.links)) == (True, ["@Ana Ruiz"], 2)
    assert posted(slack, "Daily digest") == []

    slack.bo.click(weekly, "Reject")
    assert TIMELY not in slack.wait(lambda: posted(slack, "Rejected by @Bo Lind"))[0].words
    slack.bo.command(slack.channel, "/countersign status")
    assert "OCC-" not in slack.told(slack.bo, "MTG-001").words


def test_a_digest_on_demand_is_for_members_and_with_no_key_has_the_facts_alone(slack, start):
    start(anthropic_api_key=None)
    slack.meeting()
    slack.guest.command(slack.channel, "/countersign digest")
    slack.told(slack.guest, "Only full members")
    slack.bo.command(slack.channel, "/countersign digest hourly")
    slack.told(slack.bo, "daily or weekly")
    slack.bo.command(slack.channel, "/countersign digest Weekly")
    (digest,) = slack.wait(lambda: posted(slack, "digest"))
    assert all(words in digest.words for words in ("Weekly", "on @Ana Ruiz", "Offline"))
