"""Threads about a project's code keep out of a channel with guests."""

from dataclasses import replace

import pytest

from agents.base import Unavailable
from tests.features.prompts.conftest import folder, studio  # noqa: F401
from tests.features.pulls.conftest import coder, script, shop, shop_with  # noqa: F401
from tests.support.prompts import rule
from tests.support.pulls import Channels


def down(channel):
    raise Unavailable("Slack could not be reached.")


@pytest.mark.parametrize(("guests", "channel"), [({"C1"}, "C2"), ({"C2"}, "C1"), ({"C1", "C2"}, "C1")])
def test_a_review_waits_for_slack_and_goes_where_there_are_no_guests(shop, coder, guests, channel):  # noqa: F811
    frontend = shop.engine.frontend
    frontend.with_guests, frontend.readable_in = guests, down
    pull = coder.opens()
    shop.polls(go=False)
    assert not shop.runs

    del frontend.readable_in
    shop.polls(go=False)
    first = shop.runs[pull.number].row
    frontend.with_guests = set()
    coder.pushes(pull)
    shop.polls(go=False)
    assert (first.channel, shop.runs[pull.number].row.id) == (channel, first.id)


def test_a_prompt_card_goes_where_there_are_no_guests_and_holds_for_the_project(studio):  # noqa: F811
    studio.engine = replace(studio.engine, frontend=Channels({"C1"}))
    run = studio.edit("Be brief.")
    with run.engine.view(run.id) as loaded:
        assert loaded.row.channel == "C2"
    rule(run, "approved")
    assert (studio.brief("C1"), studio.poll()) == ("Be brief.", [])
