"""Threads about a project's code keep out of a channel with guests."""

import pytest

from agents.base import Unavailable
from tests.features.pulls.pull_requests import poll, review_runs


def down(channel):
    raise Unavailable("Slack could not be reached.")


@pytest.mark.parametrize(("guests", "channel"), [({"C1"}, "C2"), ({"C2"}, "C1"), ({"C1", "C2"}, "C1")])
def test_a_review_waits_for_slack_and_goes_where_there_are_no_guests(team, coder, guests, channel):
    frontend = team.frontend
    frontend.with_guests, frontend.readable_in = guests, down
    pull = coder.opens()
    poll(team, go=False)
    assert not review_runs(team)

    del frontend.readable_in
    poll(team, go=False)
    first = review_runs(team)[pull.number].row
    frontend.with_guests = set()
    coder.pushes(pull)
    poll(team, go=False)
    assert (first.channel, review_runs(team)[pull.number].row.id) == (channel, first.id)
