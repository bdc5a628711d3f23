"""Views that are pushed onto a modal, and the controls inside one."""

import pytest
from slack_sdk.errors import SlackApiError

from bot.local import Impossible
from tests.support.bolt_app import FORM, actions, button, field, modal, option, section

LIST = modal(actions(button("Open", "open")))


@pytest.fixture
def opened(bolt_app, client, channel, ana):
    """Opens a modal, and gives it this view."""

    def opened(view):
        ana.command(channel, "/countersign run")
        client.views_update(view_id=ana.modal.pane.id, view=view)
        return ana.modal

    return opened


@pytest.fixture
def push(bolt_app, client, ana):
    def push(view, on=None):
        ana.click(on or ana.modal, "Open")
        return client.views_push(trigger_id=bolt_app.received("block_actions")[-1]["trigger_id"], view=view)[
            "view"
        ]

    return push


def test_a_modal_holds_three_views_and_closing_one_uncovers_the_next(opened, push, ana):
    root = opened(LIST)
    second, third = push(LIST), push(LIST)
    assert (third["root_view_id"], third["previous_view_id"]) == (root.pane.id, second["id"])
    with pytest.raises(SlackApiError, match="push_limit_reached"):
        push(LIST)
    with pytest.raises(Impossible, match="closed first"):
        ana.click(root, "Open")
    for view_id in (third["id"], second["id"], root.pane.id):
        assert ana.modal.pane.id == view_id
        ana.close_modal()
    assert ana.modal is None


def test_a_push_takes_a_trigger_from_inside_the_modal(opened, push, client, ana):
    opened(LIST)
    client.views_publish(user_id=ana.id, view={"type": "home", "blocks": LIST["blocks"]})
    with pytest.raises(SlackApiError, match="not_found"):
        push(LIST, on=ana.home)


def test_a_covered_view_can_be_updated_and_shows_once_the_form_on_it_is_saved(opened, push, client, ana):
    opened(LIST)
    client.views_update(view_id=push(FORM)["previous_view_id"], view=modal(section("Edited")))
    assert "Statement" in ana.modal.fields
    assert (ana.submit(), ana.modal.words) == ({}, "Edited")


def test_the_answer_to_a_form_can_push_another_or_clear_them_all(opened, ana):
    opened(FORM)
    assert [ana.submit({"Statement": "push"}) for _ in range(2)] == [{}, {}]
    assert "push_limit_reached" in ana.submit({"Statement": "push"})[""]
    assert (ana.submit({"Statement": "clear"}), ana.modal) == ({}, None)


def test_a_forms_pickers_act_at_once_and_are_reported_with_its_fields(opened, bolt_app, ana, ben):
    day = {"type": "datepicker", "action_id": "day"}
    kind = {"type": "static_select", "action_id": "kind", "options": [option("Plan"), option("Demo")]}
    blocks = [
        FORM["blocks"][0],
        field("Sam", {"type": "users_select", "initial_user": ben.id}),
        section("Held on", accessory=day) | {"block_id": "when"},
        actions(kind, button("Open", "open")) | {"block_id": "row"},
    ]
    form = opened(FORM | {"blocks": blocks})
    assert form.fields["Sam"] == ben.id
    assert (ana.pick_date(form, "2026-03-09"), ana.choose(form, "Demo"), ana.submit()) == (None, None, {})
    assert [body["actions"][0]["action_id"] for body in bolt_app.received("block_actions")] == ["day", "kind"]
    values = bolt_app.received("view_submission")[0]["view"]["state"]["values"]
    assert values["sam"]["value"]["selected_user"] == ben.id
    assert values["when"] == {"day": {"type": "datepicker", "selected_date": "2026-03-09"}}
    assert values["row"] == {"kind": {"type": "static_select", "selected_option": option("Demo")}}


def test_a_first_user_must_be_given_by_id(opened):
    with pytest.raises(SlackApiError, match="invalid_arguments"):
        opened(FORM | {"blocks": [field("Sam", {"type": "users_select", "initial_user": "Ben"})]})
