import re

from hypothesis import example, given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from agents.text.markdown import fenced, literal, with_code

PIECES = [
    "@ana",
    "#12",
    "GH-3",
    "![a](b)",
    "<b>",
    "`",
    "```",
    "~~~",
    "\n",
    "\r",
    " ",
    "1.",
    "-",
    "&amp;",
    "\\",
    "*",
]
texts = st.lists(st.sampled_from(PIECES) | st.text("ab:/=+|_#@"), max_size=12).map("".join)
markdown = MarkdownIt("commonmark").enable(["table", "strikethrough"])


@given(texts.filter(str.strip))
@example("Fixes #12, closes acme/api#3 and GH-4, thanks @acme/team")
def test_literal_text_reads_the_same_and_refers_to_nothing(text):
    opening, inline, _ = markdown.parse(literal(text))
    assert {opening.type, *(child.type for child in inline.children)} == {"paragraph_open", "text"}
    shown = "".join(child.content for child in inline.children)
    assert shown.replace("\u200b", "") == " ".join(text.split())
    assert not re.search(r"@\w|#\d|\bGH-\d", shown)


def test_an_issues_address_closes_nothing():
    written = literal("Closes https://github.com/acme/api/issues/1")
    assert "https://" not in written
    assert "/issues/1" not in written


@given(texts)
def test_nothing_gets_out_of_a_fence(text):
    tokens = markdown.parse(f"{fenced(text)}\nAfter")
    assert [token.type for token in tokens] == ["fence", "paragraph_open", "inline", "paragraph_close"]
    assert tokens[0].content.split() == text.split()


@given(texts.filter(str.strip))
@example("Edit `__init__.py`, then `a` `<b>` and \\`@ana`")
def test_only_code_stays_markup_in_a_plan(text):
    opening, inline, _ = markdown.parse(with_code(text))
    assert {opening.type, *(child.type for child in inline.children)} <= {
        "paragraph_open",
        "text",
        "code_inline",
    }
    assert not any(re.search(r"@\w|#\d", child.content) for child in inline.children if child.type == "text")
