from typing import Annotated

from hypothesis import given, settings
from hypothesis import strategies as st

from agents.records import Editable, Record
from bot.slack import forms
from bot.slack.edit_form import changes, edit_fields


class Page(Record, frozen=True):
    title: Annotated[str, Editable("Title")] = "A page"
    body: Annotated[str | None, Editable("Body", multiline=True)] = None
    points: Annotated[tuple[str, ...], Editable("Points")] = ()
    urgent: Annotated[bool, Editable("Urgent")] = False


def shown(record):
    """What each input holds when the form opens."""
    elements = {block["block_id"]: block["element"] for block in edit_fields(record)}
    return {
        name: element.get("initial_value") or element.get("initial_option", {}).get("value")
        for name, element in elements.items()
    }


def saved(record, typed=None):
    state = {name: {"value": {"value": value}} for name, value in (shown(record) | (typed or {})).items()}
    values = forms.submitted({"state": {"values": state}})
    return record.edited(changes(record, values, None, "C1"))


texts = st.lists(st.sampled_from(["word", " ", "\n", "\r\n", "\t", "é" * 900, "x " * 700]), max_size=9).map(
    "".join
)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(texts, st.none() | texts, st.lists(texts, max_size=4), st.booleans())
def test_a_form_that_is_saved_as_it_opened_changes_nothing(title, body, points, urgent):
    page = Page(title=title, body=body, points=tuple(points), urgent=urgent)
    assert all(len(value or "") <= 3000 for value in shown(page).values())
    assert saved(page) == page


def test_a_list_is_typed_one_per_line_and_yes_is_chosen_from_a_menu():
    page = saved(
        Page(points=("Kept\nas it was",)), {"points": "Kept as it was\r\n\r\n  New ", "urgent": "yes"}
    )
    assert (page.points, page.urgent) == (("Kept\nas it was", "New"), True)
    assert saved(page, {"points": "", "urgent": "no"}) == Page()


def test_editing_one_box_of_a_long_text_keeps_the_rest_and_the_breaks_between():
    page = Page(body="\n\n".join(letter * 2000 for letter in "abc"))
    assert saved(page, {"body.1": "Short."}).body == f"{'a' * 2000}\n\nShort.\n\n{'c' * 2000}"
