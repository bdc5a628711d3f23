"""What the Api makes of Slack's faults and refusals."""

import pytest
from slack_sdk.errors import SlackApiError

from agents.base import Unavailable
from bot.local import Pace
from bot.slack.api import Api, RateLimited, SlackRefusal
from tests.support.bolt_app import BoltApp, section


@pytest.fixture
def api(workspace, server):
    return Api(workspace.bot_token, server.api_url)


@pytest.mark.parametrize(
    ("how", "error", "sentence"),
    [
        (503, SlackApiError, "is failing"),
        (403, SlackApiError, "is failing"),  # A proxy's page, and no answer of Slack's.
        ("service_unavailable", SlackApiError, "is failing"),
        ("drop_before", OSError, "can't be reached"),
    ],
)
def test_an_outage_is_trouble_until_the_next_good_answer(workspace, api, how, error, sentence):
    assert api.trouble() is None
    workspace.take_api_down(how)
    with pytest.raises(error):
        api.call("auth.test")
    assert sentence in api.trouble()
    workspace.recover()
    with pytest.raises(SlackRefusal, match="file_not_found"):
        api.call("files.info", file="F1")
    assert api.trouble() is None


def test_a_revoked_token_is_trouble_and_is_not_taken_for_a_refusal_of_the_request(workspace, api):
    workspace.revoke_token()
    with pytest.raises(SlackRefusal, match="token_revoked"):
        api.call("auth.test")
    with pytest.raises(Unavailable):
        api.call("files.info", file="F1")
    assert api.trouble() == "Slack refuses the bot's token (token_revoked)."
    workspace.recover()
    api.call("auth.test")
    assert api.trouble() is None


def test_a_tier_2_method_is_allowed_twenty_times_a_minute_and_the_limit_is_no_trouble(workspace, api):
    workspace.api.pace = Pace(tiers=True)
    for _ in range(20):
        api.call("users.list")
    with pytest.raises(RateLimited) as limited:
        api.call("users.list")
    assert limited.value.retry_after > 1
    assert api.trouble() is None


@pytest.mark.usefixtures("as_the_ledger")
def test_a_refusal_says_which_block_was_wrong_and_not_what_it_said(workspace, api, caplog):
    channel, blocks = workspace.add_channel("team").id, [section("fine"), section("salaries " * 400)]
    with pytest.raises(SlackRefusal, match="invalid_blocks at /blocks/1/") as refusal:
        api.call("chat.postMessage", channel=channel, text="-", blocks=blocks)
    assert refusal.value.pointers[0] in caplog.text
    assert "salaries" not in caplog.text


def test_blocks_can_be_validated_without_being_posted(api):
    assert api.call("blocks.validate", blocks=[section("fine")])["ok"]
    with pytest.raises(SlackRefusal, match="invalid_blocks at /1/"):
        api.call("blocks.validate", blocks=[section("fine"), section("")])
    with pytest.raises(SlackRefusal, match="invalid_view at /title"):
        api.call("blocks.validate", view={"type": "modal", "blocks": [section("fine")]})


def test_dropped_sockets_stay_away_until_the_workspace_recovers(workspace, server):
    with BoltApp(workspace, server).on_socket():
        workspace.drop_sockets()
        assert not workspace.connected
    workspace.recover()
    with BoltApp(workspace, server).on_socket():
        assert workspace.connected
