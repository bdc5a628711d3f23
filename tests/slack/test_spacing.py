"""Slack's one post a second in a channel."""

import time

import pytest

from bot.local import Workspace, serve
from bot.slack.api import Api, RateLimited


@pytest.mark.usefixtures("as_the_ledger")
def test_posts_are_spaced_out_from_the_first_refusal_until_a_lull():
    workspace = Workspace()
    busy, quiet = (workspace.add_channel(name).id for name in ("busy", "quiet"))
    with serve(workspace) as server:
        api = Api(workspace.bot_token, server.api_url)

        def post(*channels):
            for channel in channels:
                api.call("chat.postMessage", channel=channel, text="Hello")

        post(busy, busy)
        workspace.fail("chat.postMessage", 429)
        with pytest.raises(RateLimited):
            post(busy)
        time.sleep(1)
        with pytest.raises(RateLimited):
            post(busy, busy)
        post(quiet, quiet)
        time.sleep(2.1)
        post(busy, busy)
    assert [call.outcome for call in workspace.calls] == ["ok"] * 2 + ["ratelimited"] + ["ok"] * 5
