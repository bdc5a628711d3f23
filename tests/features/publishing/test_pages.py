import datetime as dt
import re
import textwrap

import pytest
import yaml
from hypothesis import example, given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from agents.code.adr_status import with_status
from agents.interfaces.memory import Approval, Entry, Link, Origin
from agents.knowledge.page_reader import Unreadable, fields_of, parse
from agents.knowledge.pages import path_of, render
from agents.records import Ref
from agents.records.adr import Adr
from agents.records.minutes import Decision, Minutes
from agents.records.requirement import Priority, Requirement
from agents.records.transcript import Evidence

ORIGIN = Origin("MTG-001", "Layoffs sync", dt.date(2026, 3, 4), 1)
PIECES = [
    *"\\`*_[]()<>&|~$#@!-+=:. \t\n\r\0\x85\xa0\u2028\ufeff1a",
    *("\n\n", "  ", "---", "```", "1. ", "# ", "## Evidence", "&amp;", "&#10;", "<br>", "<!--", "    "),
    *("Not discussed.", "https://x.example", "www.x.example", "<<<<<<< a", "[a]: b", "word"),
]
TEXT = (
    st.lists(st.sampled_from(PIECES) | st.text(max_size=3), min_size=1, max_size=8).map("".join).filter(bool)
)
STATEMENT = TEXT.map(lambda text: f"a{text}z") | TEXT.filter(lambda text: re.search(r"\w", text))
POINTS = st.lists(TEXT, max_size=3).map(tuple)
RECORDS = st.one_of(
    st.builds(Requirement, text=STATEMENT, type=st.just("goal"), priority=st.sampled_from([None, "P0"])),
    st.builds(Decision, text=STATEMENT, architectural=st.booleans()),
    st.builds(Minutes, summary=TEXT, points=POINTS, speakers=POINTS),
    st.builds(Adr, title=TEXT, context=st.none() | TEXT, outcome=TEXT, options=POINTS, deciders=POINTS),
)
ADR = Adr(
    title="Use Postgres_16 for the *queue*",
    context="Jobs are lost on restart, and the team of 3 wants one store for it all.\nRedis & co. cost $5.",
    options=("Postgres, which we already run and which everyone on the team knows well", "Redis [managed]"),
    outcome="Postgres.\n\nIt is already there.",
)


def said(line, quote="Agreed."):
    return Evidence(line=line, speaker="Ana Ruiz", start=60.0 * line, end=None, quote=quote)


def entry(record, id="REQ-007", **more):
    more = {"state": "approved", "approval": Approval("U1", 1772625600)} | more
    return Entry(Ref(id=id, hash=record.hash), record, origin=ORIGIN, **more)


@given(RECORDS, TEXT)
@example(Adr(title="#", context="Not discussed.", outcome="Not discussed.", options=("Not discussed.",)), "a")
def test_a_file_gives_back_its_fields_exactly_whatever_the_text(record, other):
    record = record.model_copy(update={"evidence": (said(9, other),)})
    page = parse(render(entry(record), approver=other, warnings=[other]).encode().decode())
    assert (page.id, page.revision, page.kind) == ("REQ-007", record.hash, type(record))
    assert page.fields == fields_of(record)
    assert page.checksum == page.wording


@given(TEXT)
def test_nothing_in_the_text_is_live_markup(text):
    record = Decision(text=f"a\n{text}\n\n{text}z", evidence=(said(2, text),))
    html = MarkdownIt("commonmark").enable("table").render(render(entry(record)).split("\n---\n", 1)[1])
    assert re.findall(r"<(?!p>|br>)(\w+)", html) == ["h1", "h2", "blockquote"]


def rewrapped(text):
    front, body = text.split("\n---\n", 1)
    indents = {"-": "  ", ">": "> "}
    lines = (
        one if one.startswith("#") else textwrap.fill(one, 30, subsequent_indent=indents.get(one[:1], ""))
        for one in body.split("\n")
    )
    return f"{front}\n---\n" + "\n".join(lines)


def requoted(text):
    _, front, body = text.split("---\n", 2)
    return f"---\n{yaml.safe_dump(yaml.load(front, yaml.BaseLoader), default_style=chr(34))}---\n{body}"


SAVINGS = {
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "BOM": lambda text: f"\ufeff{text}",
    "rewrapped": rewrapped,
    "other list markers": lambda text: re.sub(r"(?m)^- (?=Postgres|Redis|Built)", "*   ", text),
    "a loose list": lambda text: text.replace("\n- Redis", "\n\n- Redis"),
    "other escapes": lambda text: text.replace("\\&", "&amp;").replace("\\$", "$").replace("s_1", "s\\_1"),
    "re-quoted YAML": requoted,
    "spaces at line ends": lambda text: text.replace("\n", " \n").rstrip(),
    "an underlined title": lambda text: re.sub(r"(?m)^# (.*)", r"\1\n=====", text),
    "a linter's comment": lambda text: text.replace("\n# ", "\n<!-- markdownlint-disable -->\n\n# "),
    "a section of their own": lambda text: f"{text}\n## Notes\n\nAsk finance.\n\n### Soon\n\nReally.\n",
}


@pytest.mark.parametrize("saving", SAVINGS)
def test_a_file_as_people_save_it_is_unchanged(saving):
    record = ADR.model_copy(update={"evidence": (said(7, "We have decided to use Postgres for the queue."),)})
    text = render(entry(record, "ARC-001", links=(Link("ARC-001", "built on", "DEC-001"),)), approver="Bo")
    saved = SAVINGS[saving](text)
    assert saved != text
    assert (parse(saved).changes(record), parse(saved).gist) == ({}, parse(text).gist)


def test_an_edit_changes_only_the_fields_that_it_touches():
    text = render(entry(ADR)).replace("- Redis", "- **SQS**, see [this](https://x.example)\n- Redis")
    options = (ADR.options[0], "SQS, see this (https://x.example)", ADR.options[1])
    assert parse(text).changes(ADR) == {"options": options}


def test_the_classifiers_priority_is_shown_and_a_person_can_overrule_it():
    record = Requirement(text="Be quick.")
    text = render(entry(record, notes=(Priority(about=Ref(id="REQ-007", hash=""), level="P1"),)))
    assert parse(text).changes(record) == {}
    assert parse(text.replace("priority: P1", "priority: p0")).changes(record) == {"priority": "P0"}


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda text: text.split("---\n", 2)[2], "does not begin with front matter"),
        (lambda text: text.replace("kind: ADR", "kind: [ADR"), "not valid YAML"),
        (lambda text: text.replace("revision:", "version:"), "needs the id, kind and revision"),
        (lambda text: text.replace("## Decision outcome", "## Result"), "no section called Decision outcome"),
        (lambda text: text.replace("Postgres.", "<<<<<<< HEAD\nA\n=======\nB\n>>>>>>> x"), "merge conflict"),
    ],
)
def test_a_damaged_file_is_refused_with_the_cause(damage, cause):
    with pytest.raises(Unreadable, match=cause):
        parse(damage(render(entry(ADR))))


def test_a_draft_renders_with_no_approval():
    page = parse(render(entry(Decision(text="Go."), "DEC-a1b2-1", state="draft", approval=None)))
    assert (page.id, page.status, "approved_by" in page.front) == ("DEC-a1b2-1", "draft", False)


def test_paths_go_by_kind_and_an_id_cannot_leave_the_folder():
    assert path_of(entry(Requirement(text="a"))) == "requirements/REQ-007.md"
    assert path_of(entry(Minutes(summary="a"), "MIN-x1-001")) == "minutes/2026-03-04-MIN-x1-001.md"
    with pytest.raises(ValueError, match="can't be a file's name"):
        path_of(entry(Decision(text="a"), "../DEC-1"))


@pytest.mark.parametrize(("lines", "quoted"), [(2, 1), (3, 1), (4, 2), (40, 3)])
def test_evidence_that_covers_a_whole_meeting_is_not_reproduced(lines, quoted):
    record = ADR.model_copy(update={"evidence": tuple(said(n, "x" * 900) for n in range(1, lines + 1))})
    text = render(entry(record))
    assert text.count("Ana Ruiz") == quoted
    assert "x" * 301 not in text


def test_only_the_minutes_have_the_meetings_title():
    assert "Layoffs" in render(entry(Minutes(summary="a")))
    assert "Layoffs" not in render(entry(ADR)) + render(entry(Decision(text="a")))


def test_a_new_status_leaves_the_rest_of_a_file_as_it_was():
    text = render(entry(ADR)).replace("\n", "\r\n")
    assert with_status(text, "deprecated") == text.replace("status: accepted", "status: deprecated")
