"""Reading members stays within Slack's limits, in a small workspace and in a large one."""

import time
from collections import Counter

import pytest

from agents.base import Unavailable
from bot.local.api_calls import Pace
from bot.settings import Config
from bot.slack.api import Api, RateLimited
from bot.slack.members import Members
from bot.slack.pacing import TIER_TWO
from bot.store.coordinator import Coordinator


@pytest.fixture
def members_for(slack, settings):
    def members_for(*channels, coordinator=None):
        slack.workspace.api.pace = Pace(tiers=True)
        api = Api(slack.workspace.bot_token, slack.server.api_url)
        config = Config(projects={"app": {"channels": [channel.id for channel in channels]}})
        team = api.call("auth.test")["team_id"]
        return Members(
            api, settings.model_copy(update={"config": config}), team, None, coordinator or Coordinator()
        )

    return members_for


def calls(slack):
    assert "429" not in {call.outcome for call in slack.workspace.calls}
    return Counter(call.method for call in slack.workspace.calls)


def add_members(slack, size):
    return [slack.workspace.add_user(f"Person {n}") for n in range(size)]


def test_a_persons_channels_are_listed_once_and_then_follow_events(slack, members_for):
    leads = slack.workspace.add_channel("leads", private=True, members=[slack.ana])
    members, both = members_for(slack.channel, leads), [slack.channel.id, leads.id]
    for _ in range(30):
        assert members.channels_of(slack.ana.id, both) == {slack.channel.id: "product", leads.id: "leads"}
    slack.ana.leave(leads)
    members.members_changed(leads.id)
    assert list(members.channels_of(slack.ana.id, both)) == [slack.channel.id]
    assert calls(slack)["users.conversations"] == 1


def test_more_people_than_the_limit_get_their_channels_at_once_from_two_workers(slack, members_for):
    people, coordinator = add_members(slack, 60), Coordinator()
    leads = slack.workspace.add_channel("leads", private=True, members=people[::2])
    workers = [members_for(slack.channel, leads, coordinator=coordinator) for _ in range(2)]
    found = [
        workers[n // 2 % 2].channels_of(one.id, [slack.channel.id, leads.id]) for n, one in enumerate(people)
    ]
    assert (found, calls(slack)["users.conversations"]) == ([{leads.id: "leads"}, {}] * 30, TIER_TWO)


def test_a_small_channel_in_a_large_workspace_needs_one_page_and_a_change_needs_none(slack, members_for):
    last = add_members(slack, 3000)[-1]
    staff = slack.workspace.add_channel("staff", members=[slack.ana, last])
    members = members_for(slack.channel, staff)
    assert members.user_named(staff.id, "person 2999") == last.id
    assert (len(members.readable_in(staff.id)), len(members.readable_in(slack.channel.id))) == (2, 1)
    slack.workspace.deactivate(last)
    members.user_changed(last.id)
    assert (members.user_named(staff.id, "person 2999"), calls(slack)["users.list"]) == (None, 1)


def test_a_429_or_a_fault_does_not_start_the_list_again_or_pass_for_no_match(slack, members_for):
    people = add_members(slack, 1500)
    everyone = slack.workspace.add_channel("everyone", members=people[-60:])
    members = members_for(slack.channel, everyone)
    members.readable_in(slack.channel.id)
    slack.workspace.fail("users.list", 429, retry_after=0)
    with pytest.raises(RateLimited):
        members.user_named(everyone.id, "Person 1499")
    slack.workspace.fail("users.list", 500)
    with pytest.raises(Unavailable):
        members.user_named(everyone.id, "Person 1499")
    assert members.user_named(everyone.id, "Person 1499") == people[-1].id
    assert [call.params.get("cursor") for call in slack.calls("users.list")].count(None) == 1


def test_a_large_channel_is_read_ahead_and_needs_no_list_after_a_reconnection_or_a_restart(
    slack, members_for
):
    people = add_members(slack, 1000)
    everyone = slack.workspace.add_channel("everyone", members=people[-120:])
    members = members_for(slack.channel, everyone)
    members.read_ahead()
    members.events_missed()
    slack.workspace.fail("users.list", 429, times=100, retry_after=0)
    for one in (members, restarted := members_for(slack.channel, everyone)):
        assert len(one.readable_in(everyone.id)) == 2
        assert one.user_named(everyone.id, "Person 999") == people[-1].id
        assert one.user_named(slack.channel.id, "Bo Lind") == slack.bo.id

    slack.workspace.deactivate(people[-1])
    restarted.user_changed(people[-1].id)
    assert restarted.user_named(everyone.id, "Person 999") is None
    slack.guest.join(everyone)
    restarted.members_changed(everyone.id)
    assert restarted.readable_in(everyone.id) == (everyone.id,)

    slack.workspace.deactivate(people[-2])  # The event is lost.
    slack.workspace.recover()
    restarted.read_ahead()
    assert members_for(slack.channel, everyone).user_named(everyone.id, "Person 998") is None


@pytest.mark.long
def test_a_large_channel_among_thousands_is_read_within_the_limit(slack, members_for):
    people = add_members(slack, 4000)
    everyone = slack.workspace.add_channel("everyone", members=people[::4])
    members, readable = members_for(slack.channel, everyone), None
    while readable is None:
        try:
            readable = members.readable_in(everyone.id)
        except RateLimited as wait:
            time.sleep(wait.retry_after)
    cursors = [call.params.get("cursor") for call in slack.calls("users.list")]
    assert (len(readable), len(set(cursors))) == (2, calls(slack)["users.list"])
    assert len(cursors) > TIER_TWO
