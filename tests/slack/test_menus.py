"""An option in a menu does what its button does."""

import pytest
from slack_sdk import WebClient

from bot.local import validation
from bot.slack import blocks as b
from bot.slack import forms, modals
from bot.slack.message_text import controls_of
from tests.support.meeting import AUDITED


def buttons_of(thread, *actions):
    """Return buttons of REQ-002's card, whether they are on it or behind its menu."""
    every = controls_of({"blocks": thread.says(AUDITED).blocks})
    own = {one["action_id"]: one for one in every if one.get("value", "").split()[1:2] == ["REQ-002"]}
    return [own[action] for action in actions]


def test_an_option_is_served_by_its_buttons_handler_under_the_same_permission(slack, thread):
    buttons = buttons_of(thread, "approve", "edit", "reject")
    line = b.section(b.plain("The line"), b.overflow(buttons, {"reject": "Wrong"}))
    client = WebClient(slack.workspace.bot_token, slack.server.api_url)
    client.chat_postMessage(channel=thread.channel, thread_ts=thread.ts, text="-", blocks=[line])
    assert thread.says("The line").menu() == ["Approve", "Edit", "Wrong"]

    thread.click(slack.guest, "Approve", "The line")
    assert slack.guest.ephemerals and "Approved" not in thread.card(AUDITED)
    thread.click(slack.ana, "Edit", "The line")
    assert slack.wait(lambda: slack.ana.modal.title == "Edit REQ-002")
    thread.click(slack.ana, "Wrong", "The line")
    thread.card(AUDITED, "Rejected by @Ana Ruiz")


def test_a_form_that_is_opened_from_a_modal_goes_on_top_of_it(slack, thread):
    lines = modals.modal("Lines", [b.section(b.plain("The line"), b.overflow(buttons_of(thread, "edit")))])
    slack.workspace.team.show(slack.ana.id, validation.view(lines, "modal"))
    slack.ana.click(slack.ana.modal, "Edit")
    assert slack.ana.submit({"Statement": "Every export is logged."}) == {}
    assert slack.ana.modal.title == "Lines"
    thread.says("Every export is logged.")


def test_a_messages_controls_include_the_buttons_behind_its_menus():
    buttons = [b.button("Ship", "ship web", 7, "a|b"), b.button("Approve", "approve", 7, "DEC-001")]
    menu = b.overflow(buttons)
    assert (
        list(controls_of({"blocks": [b.section(b.plain("A line"), menu), *b.actions(menu)]})) == buttons * 2
    )


@pytest.mark.parametrize(
    "buttons",
    [
        [],
        [b.button("Go", "go", 1)] * 6,
        [b.button("Go", "go", "x" * 148)],
        [b.button("Withdraw", "reject", 1, confirm="It will go.")],
    ],
    ids=["none", "six", "long value", "confirmation"],
)
def test_buttons_that_a_menu_cant_stand_for_are_refused(buttons):
    with pytest.raises(ValueError, match="menu"):
        b.overflow(buttons)


def test_the_longest_value_fits_and_a_long_label_is_shortened():
    [option] = b.overflow([b.button("y" * 80, "go", "x" * 147)])["options"]
    assert (len(option["text"]["text"]), len(option["value"])) == (75, 150)


def test_a_picker_outside_a_forms_fields_is_not_one_of_its_values():
    values = {"note": {"value": {"value": "Hi"}}, "7": {"date": {"selected_date": "0001-01-01"}}}
    view = {"state": {"values": values}}
    forms.require_plausible_dates(view)
    assert forms.submitted(view) == {"note": "Hi"}
