"""What is live and what stays text, as Slack would have it."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.local import Impossible, mrkdwn, visible_text
from tests.support.bolt_app import actions, button, plain, section

HOSTILE = "<!channel> <https://a.example|the docs> @here https://b.example"


@pytest.fixture
def shown(workspace, client, channel):
    def shown(*blocks, text="-"):
        client.chat_postMessage(channel=channel.id, text=text, blocks=blocks)
        return workspace.messages(channel)[-1]

    return shown


def verbatim(text):
    return {"type": "section", "text": {"type": "mrkdwn", "text": text, "verbatim": True}}


def test_unescaped_markup_is_live(shown):
    message = shown(section(HOSTILE))
    assert message.words == "@channel the docs @here https://b.example"
    assert (message.pings, message.links) == (
        ["@channel", "@here"],
        ["https://a.example", "https://b.example"],
    )
    assert shown(verbatim("`*<!channel>*`")).pings == ["@channel"]
    assert shown(verbatim("harmless"), text="<!everyone>").pings == ["@everyone"]


def test_plain_rich_and_escaped_verbatim_text_stay_text(shown):
    run = {"type": "rich_text_section", "elements": [{"type": "text", "text": HOSTILE}]}
    for block in (
        {"type": "section", "text": plain(HOSTILE)},
        {"type": "rich_text", "elements": [run]},
        verbatim(mrkdwn.escape(HOSTILE)),
    ):
        message = shown(block)
        assert (message.words, message.pings, message.links) == (HOSTILE, [], [])


@pytest.mark.parametrize(
    ("markup", "runs"),
    [
        ("*a _b_* c", [("a ", {"bold"}), ("b", {"bold", "italic"}), (" c", set())]),
        ("snake_case_name 2*3*4", [("snake_case_name 2*3*4", set())]),
        ("`&amp;lt;` ~x~", [("&lt;", {"code"}), (" ", set()), ("x", {"strike"})]),
    ],
)
def test_styles_nest_and_need_word_boundaries(markup, runs):
    [paragraph] = mrkdwn.parse(markup)
    assert [(run["text"], set(run.get("style", ()))) for run in paragraph["elements"]] == runs


def test_quotes_and_code_are_paragraphs_of_their_own():
    kinds = [part["type"].removeprefix("rich_text_") for part in mrkdwn.parse("a\n&gt; b\n> c\n```*d*```\ne")]
    assert kinds == ["section", "quote", "preformatted", "section"]


@given(st.lists(st.sampled_from([*"<>&*_~`|!@#\n a", "```", "channel", "http://a", "&lt;"]), min_size=1))
def test_nothing_escaped_and_verbatim_comes_alive(pieces):
    runs = visible_text.runs([verbatim(mrkdwn.escape("".join(pieces)))])
    assert {run["type"] for run in runs} <= {"text"}


def test_a_card_ends_under_its_buttons_even_with_no_divider(shown, ana):
    footnote = {"type": "context", "elements": [plain("small print")]}
    message = shown(
        section("one"), actions(button("Redo", "redo")), footnote, section("two"), actions(button("Go", "go"))
    )
    assert (message.card("one"), message.buttons) == ("one\nRedo\nsmall print", ["Redo", "Go"])
    with pytest.raises(Impossible):
        ana.click(message, "Go", near="one")
