import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from agents.records.ticket import Ticket
from bot.integrations.ticket_text import BEGIN, END, MARKDOWN, WIKI, summary, wiki_literal
from bot.integrations.tracker import Comment
from tests.support.tickets import SAID, THREAD, file_ticket, requirement

PIECES = [
    *"\\{}[]|!*_-+^~#<>&`@ \n",
    *("[~admin]", "{code}", "!a.png!", "https://a.example", "h1. ", "@dana", "fixes #1", "word", "<!--"),
    *(f"\n_{line}._\n" for line in (BEGIN, f"{END} (abc)")),
    *(f"\n<!-- {line}. -->\n" for line in (BEGIN, f"{END} (abc)")),
]
texts = st.lists(st.sampled_from(PIECES), max_size=8).map("".join)


def saying(text):
    evidence = (SAID.model_copy(update={"quote": text, "speaker": text}),)
    return Ticket(
        title="T", source="REQ-001", statement=text, criteria=(text,), evidence=evidence, thread=THREAD
    )


@pytest.mark.parametrize(
    ("text", "written"),
    [
        ("A read-only file_name, 3.5 s (at most)?", "A read-only file_name, 3.5 s (at most)?"),
        ("[~admin] {code} !a.png!", r"\[\~admin\] \{code\} \!a.png\!"),
        ("-gone- _x_ ??y?? HR-12 (y) :)", r"\-gone\- \_x\_ \??y\?? HR\-12 \(y) \:)"),
        ("h1. See\nhttps://a.example", "h1\u200b. See https:\u200b//a.example"),
        (r"\{code} &amp;", "\\\u200b\\{code\\} &\u200bamp;"),
    ],
)
def test_wiki_markup_is_escaped_and_ordinary_words_are_left_alone(text, written):
    assert wiki_literal(text) == written


@given(texts)
def test_wiki_text_has_nothing_live_and_loses_nothing(text):
    written = wiki_literal(text)
    assert not re.search(r"[{}\[\]|!*+^~#\n]|://", re.sub(r"\\.", "", written))
    assert re.sub(r"\\([^\u200b])", r"\1", written).replace("\u200b", "") == " ".join(text.split())


@given(texts)
def test_markdown_has_only_our_own_link_and_markup(text):
    part = MARKDOWN.part(saying(f"{text}."))
    tags = re.findall(r"<(\w+)", MarkdownIt().render(part))
    assert tags == re.findall(r"<(\w+)", MarkdownIt().render(MARKDOWN.part(saying("Plain."))))
    assert not re.search(r"@\w|#\d", part)


@given(texts)
def test_a_comment_has_only_our_own_link_and_markup(text):
    def written(markup, words):
        return markup.comment(Comment(f"In {words} x", words, saying(words).evidence, THREAD), "1-a")

    def live(words):
        wiki, markdown = re.sub(r"\\.", "", written(WIKI, words)), written(MARKDOWN, words)
        tags = re.findall(r"<(\w+)", MarkdownIt().render(markdown))
        return re.findall(r"[{}\[\]|!*+^~#\n]|://", wiki), tags, re.findall(r"@\w|#\d", markdown)

    assert live(f"{text}.") == live("Plain.")


@given(texts, st.sampled_from([WIKI, MARKDOWN]))
def test_no_text_can_move_the_edges_of_our_part(text, markup):
    before = f"Above\n{markup.part(saying(text))}\nBelow"
    assert markup.rewritten(before, saying("New")) == f"Above\n{markup.part(saying('New'))}\nBelow"


@pytest.mark.parametrize("removed", [BEGIN, END])
def test_nothing_is_overwritten_once_people_have_removed_an_edge(removed):
    theirs = (
        "\n".join(line for line in WIKI.part(saying("Old")).splitlines() if removed not in line) + "\nOurs!"
    )
    twice = WIKI.rewritten(WIKI.rewritten(theirs, saying("New")), saying("Newer"))
    assert twice == f"{theirs}\n\n{WIKI.part(saying('Newer'))}"


def test_a_summary_is_one_line_that_jira_counts_as_255_at_most():
    assert summary("One\r\ntwo\x00") == "One two"
    assert summary("🎉" * 200) == "🎉" * 127


def test_a_github_title_mentions_and_closes_nothing(on_github, hub):
    file_ticket(on_github, requirement("Tell @dana it fixes #1."))
    assert not re.search(r"@\w|#\d", hub.issues[1].title + hub.issues[1].body)
