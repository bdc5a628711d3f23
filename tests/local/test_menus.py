"""Overflow menus: what Slack takes, what a choice sends, and how a test finds one."""

import pytest
from slack_sdk.errors import SlackApiError

from bot.local import Impossible
from tests.support.bolt_app import SURE, actions, button, field, modal, option, overflow, plain, section

RECAP = [
    section("Exports move to a background job."),
    section("Use a queue.", accessory=overflow("Keep", "Skip")) | {"block_id": "queue"},
    section("Bo builds the background job.", accessory=overflow("Skip", "Wrong")) | {"block_id": "job"},
    {"type": "context", "elements": [plain("By Friday")]},
    section("A whole card"),
    actions(overflow("Skip", "Quotes"), button("Skip", "skip")),
]


def with_option(**changes):
    return overflow() | {"options": [option("One") | changes]}


REFUSED = {
    "no options": actions(overflow()),
    "six options": actions(overflow(*"abcdef")),
    "long text": actions(with_option(text=plain("x" * 76))),
    "long value": actions(with_option(value="x" * 151)),
    "mrkdwn": actions(with_option(text={"type": "mrkdwn", "text": "x"})),
    "a confirmation for one option": actions(with_option(confirm=SURE)),
    "half a confirmation": actions(overflow("a", confirm={"title": plain("Sure?")})),
    "a placeholder": actions(overflow("a", placeholder=plain("More"))),
    "one id twice": actions(overflow("a"), overflow("b")),
    "as a field": field("More", overflow("a")),
}


@pytest.fixture
def recap(workspace, client, channel):
    client.chat_postMessage(channel=channel.id, text="-", blocks=RECAP)
    return workspace.messages(channel)[0]


def test_a_menu_is_taken_at_its_limits_and_refused_past_them(client, channel):
    full = [
        actions(overflow(*"abcde", confirm=SURE)),
        actions(with_option(text=plain("x" * 75), value="x" * 150)),
    ]
    assert client.chat_postMessage(channel=channel.id, text="-", blocks=full)["ok"]
    for name, block in REFUSED.items():
        with pytest.raises(SlackApiError) as refusal:
            client.chat_postMessage(channel=channel.id, text="-", blocks=[block])
        assert refusal.value.response["error"] == "invalid_blocks", name


def test_a_line_with_a_menu_is_a_card_by_itself_and_its_options_are_out_of_sight(recap):
    assert recap.card("Use a queue") == "Use a queue."
    assert recap.card("Bo builds") == "Bo builds the background job.\nBy Friday"
    assert (recap.menu(), recap.menu("Bo builds")) == (["Keep", "Skip"], ["Skip", "Wrong"])
    assert (recap.menu("whole card"), recap.menu("Exports move")) == (["Skip", "Quotes"], [])
    assert recap.buttons == ["Skip"] and "Wrong" not in recap.words


def test_a_click_chooses_an_option_only_if_no_button_there_has_its_label(bolt_app, recap, ana):
    ana.click(recap, "Skip", near="background job")
    ana.click(recap, "Skip", near="whole card")
    chosen, pressed = (body["actions"][0] for body in bolt_app.received("block_actions"))
    assert chosen.pop("action_ts")
    assert chosen == {
        "type": "overflow",
        "action_id": "menu",
        "block_id": "job",
        "selected_option": option("Skip"),
    }
    assert pressed["type"] == "button"
    with pytest.raises(Impossible, match="no button “Wrong” near “Use a queue”"):
        ana.click(recap, "Wrong", near="Use a queue")


def test_menus_work_in_home_and_in_a_modal(bolt_app, client, channel, ana):
    client.views_publish(user_id=ana.id, view={"type": "home", "blocks": RECAP})
    ana.command(channel, "/countersign run")
    client.views_update(view_id=ana.modal.pane.id, view=modal(*RECAP))
    assert [ana.click(view, "Wrong", near="Bo builds") for view in (ana.home, ana.modal)] == [None, None]
    heard = [
        (one["view"]["type"], one["actions"][0]["selected_option"])
        for one in bolt_app.received("block_actions")
    ]
    assert heard == [("home", option("Wrong")), ("modal", option("Wrong"))]
