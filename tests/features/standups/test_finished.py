"""An answer that says an action is done."""

import pytest

from agents.records import Person
from agents.records.minutes import Action
from bot.features.standups.finished import said_done
from bot.features.standups.routine import Routine
from tests.features.standups.test_in_slack import dm, form, says
from tests.support.clock import quick
from tests.support.history import History

DONE = next(iter(Routine(zone="UTC").questions.values()))


@pytest.mark.parametrize(
    ("text", "numbers"),
    [
        ("ACT-004 is done", [4]),
        ("finished ACT-4", [4]),
        ("done: ACT-004 and ACT-007", [4, 7]),
        ("act 4, act-5 and ACT-6 are all done!", [4, 5, 6]),
        ("Reviewed the PR. I've finally finished ACT-4 and started ACT-5.", [4]),
        ("• ACT-4 done ✅\n• ACT-5 is not done", [4]),
        ("ACT-4 is done, but ACT-5 is almost done", [4]),
        ("• ACT-004 Write the migration. (done)", [4]),
        ("ACT-004 is not done", []),
        ("ACT-004 isn't done", []),
        ("ACT-004 is almost done", []),
        ("almost done: ACT-004", []),
        ("will finish ACT-004", []),
        ("I haven't finished ACT-4", []),
        ("Not done with ACT-4", []),
        ("ACT-4 done by Friday", []),
        ("Is ACT-4 done?", []),
        ("ACT-4 done?", []),
        ("Once ACT-4 is done, I start on ACT-5", []),
        ("ACT-4 is done except for the tests", []),
        ("finished ACT-4's first half", []),
        ("• ACT-004 Write the migration. (not done)", []),
        ("contract 4 is done", []),
    ],
)
def test_only_a_plain_claim_counts(text, numbers):
    assert said_done(text) == [f"ACT-{number:03}" for number in numbers]


@pytest.mark.parametrize("in_dm", [False, True])
def test_its_writer_is_offered_done_for_what_they_may_close(slack, start, database, clock, in_dm):
    gil = slack.guest
    elsewhere = slack.workspace.add_channel("elsewhere", members=[slack.ana])
    past = History(database, slack.channel.id, slack.ana.id)
    for text, owner, channel in (
        ("Logo.", gil, None),
        ("Cake.", slack.bo, None),
        ("Secret.", gil, elsewhere.id),
    ):
        action = Action(text=text, owner=Person(name="X", user=owner.id))
        past.add(past.meeting(channel=channel), action, "minutes")
    start(config=quick(poll_seconds=1))
    says(slack, slack.ana, "", "I will next ask you")
    says(slack, gil, "", "You have joined.")
    clock.to("2026-03-02 09:00")
    asked = dm(slack, gil, "Answer the stand-up")
    if in_dm:
        gil.click(asked, "Answer")
    else:
        gil.command(slack.channel, "/standup")
    form(slack, gil)
    assert gil.submit({DONE: "Done: ACT-1, ACT-2, ACT-3 and ACT-99"}) == {}
    offer = slack.told(gil, "It stays open unless you press Done.")
    assert (offer.buttons, "ACT-001  Logo." in offer.words) == (["Done"], True)
    assert offer.channel == (asked.channel if in_dm else slack.channel.id)
    assert "Actions: 2 open" in gil.open_home().words
    gil.click(offer, "Done")
    slack.told(gil, "ACT-001 is done.")
    assert "Actions: 1 open  ·  1 done" in gil.open_home().words
