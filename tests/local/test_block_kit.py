"""Each of Slack's limits, at its edge and one past it."""

import pytest

from bot.local import validation
from bot.local.errors import SlackError
from tests.support.bolt_app import SURE, actions, button, field, modal, option, plain, section

DIVIDER = {"type": "divider"}


def options(count):
    return [option(f"O{n}") for n in range(count)]


def select(**more):
    return {"type": "static_select", "options": options(2), **more}


def confirming(**more):
    return [actions(button("b", "a", confirm=SURE | more))]


def rich(*runs):
    return {"type": "rich_text", "elements": [{"type": "rich_text_section", "elements": list(runs)}]}


BOX = {"type": "plain_text_input"}
MESSAGE_LIMITS = {
    "blocks": (50, lambda n: [DIVIDER] * n),
    "section text": (3000, lambda n: [section("é" * n)]),
    "fields": (10, lambda n: [section("x", fields=[plain("x")] * n)]),
    "field text": (2000, lambda n: [section("x", fields=[plain("x" * n)])]),
    "header": (150, lambda n: [{"type": "header", "text": plain("x" * n)}]),
    "placeholder": (150, lambda n: [actions(select(placeholder=plain("x" * n)))]),
    "button text": (75, lambda n: [actions(button("x" * n, "a"))]),
    "button value": (2000, lambda n: [actions(button("b", "a", "x" * n))]),
    "button url": (3000, lambda n: [actions(button("b", "a", url="x" * n))]),
    "actions": (25, lambda n: [actions(*(button("b", f"a{i}") for i in range(n)))]),
    "context": (10, lambda n: [{"type": "context", "elements": [plain("x")] * n}]),
    "block_id": (255, lambda n: [section("x", block_id="x" * n)]),
    "action_id": (255, lambda n: [actions(button("b", "x" * n))]),
    "options": (100, lambda n: [actions(select(options=options(n)))]),
    "option label": (75, lambda n: [actions(select(options=[option("x" * n)]))]),
    "option value": (150, lambda n: [actions(select(options=[option("x") | {"value": "x" * n}]))]),
    "checkboxes": (10, lambda n: [actions({"type": "checkboxes", "options": options(n)})]),
    "input label": (2000, lambda n: [field("x", BOX) | {"label": plain("x" * n)}]),
    "input hint": (2000, lambda n: [field("x", BOX, hint=plain("x" * n))]),
    "input text": (3000, lambda n: [field("x", BOX | {"initial_value": "x" * n})]),
    "input max_length": (3000, lambda n: [field("x", BOX | {"max_length": n})]),
    "confirm title": (100, lambda n: confirming(title=plain("x" * n))),
    "confirm text": (300, lambda n: confirming(text=plain("x" * n))),
    "confirm button": (30, lambda n: confirming(confirm=plain("x" * n))),
    "deny button": (30, lambda n: confirming(deny=plain("x" * n))),
}
VIEW_LIMITS = {
    "blocks": (100, lambda n: modal(*[DIVIDER] * n)),
    "title": (24, lambda n: modal(title=plain("x" * n))),
    "submit": (24, lambda n: modal(submit=plain("x" * n))),
    "close": (24, lambda n: modal(close=plain("x" * n))),
    "private_metadata": (3000, lambda n: modal(private_metadata="x" * n)),
}
MALFORMED = {
    "empty text": [section("")],
    "empty run": [rich({"type": "text", "text": ""})],
    "empty paragraph": [rich()],
    "empty actions": [actions()],
    "empty value": [actions(button("b", "a", ""))],
    "bare section": [{"type": "section"}],
    "null": [section("x", accessory=None)],
    "unknown block": [{"type": "marquee"}],
    "unknown property": [section("x", colour="red")],
    "markup in a header": [section("x") | {"type": "header"}],
    "repeated block_id": [section("x", block_id="same"), section("y", block_id="same")],
    "repeated action_id": [actions(button("a", "same"), button("b", "same"))],
    "foreign initial option": [actions(select(initial_option=option("other")))],
    "impossible date": [actions({"type": "datepicker", "initial_date": "2026-02-30"})],
    "name for a user id": [rich({"type": "user", "user_id": "Ana"})],
}


@pytest.mark.parametrize("name", MESSAGE_LIMITS)
def test_a_message_is_taken_at_a_limit_and_refused_past_it(name):
    limit, blocks = MESSAGE_LIMITS[name]
    assert len(validation.content({"blocks": blocks(limit)})["blocks"]) == len(blocks(limit))
    with pytest.raises(SlackError, match="invalid_blocks"):
        validation.content({"blocks": blocks(limit + 1)})


@pytest.mark.parametrize("name", VIEW_LIMITS)
def test_a_view_is_taken_at_a_limit_and_refused_past_it(name):
    limit, view = VIEW_LIMITS[name]
    assert validation.view(view(limit), "modal")["type"] == "modal"
    with pytest.raises(SlackError, match="invalid_arguments"):
        validation.view(view(limit + 1), "modal")


@pytest.mark.parametrize("name", MALFORMED)
def test_malformed_blocks_are_refused(name):
    with pytest.raises(SlackError, match="invalid_blocks"):
        validation.content({"blocks": MALFORMED[name]})


@pytest.mark.parametrize(
    ("message", "code"),
    [
        ({"text": " "}, "no_text"),
        ({"text": "x" * 4001}, "msg_too_long"),
        ({"blocks": [section("x" * 2600)] * 5}, "msg_blocks_too_long"),
        ({"blocks": "[not json"}, "invalid_blocks_format"),
    ],
)
def test_a_whole_message_has_limits_too(message, code):
    with pytest.raises(SlackError, match=code):
        validation.content(message)


def test_a_form_needs_a_submit_button():
    with pytest.raises(SlackError, match="must define submit"):
        validation.view(modal(field("x", BOX)), "modal")


def test_identical_blocks_may_share_action_ids_and_get_block_ids_of_their_own():
    blocks = validation.content({"blocks": [actions(button("b", "same"))] * 3})["blocks"]
    assert len({block["block_id"] for block in blocks}) == 3
