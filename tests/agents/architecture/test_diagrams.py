import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agents.architecture.diagrams import diagrams_in, replaced, why_refused
from tests.agents.architecture.architect import AFTER, BEFORE

FILES = [
    ("a.md", "Words  \n\n```mermaid\n{}\n```\n\x0cEnd", ""),
    ("a.md", "\ufeff~~~~ Mermaid\n\n{}\n\n~~~~", ""),
    ("a.md", "1. Step\n\n   ```{{mermaid}}\n{}\n   ```\n", "   "),
    ("a.md", "````md\n```mermaid\ngraph TD\n```\n````\n```mermaid\n{}\n```\n", ""),
    ("a.adoc", "[mermaid,format=svg]\n....\n{}\n....\n", ""),
    ("a.rst", ".. mermaid::\n   :caption: Parts\n\n{}\n\nWords.\n", "   "),
    ("a.mmd", "\ufeff{}", ""),
    ("a.mmd", "{}\n", ""),
]
LINES = st.lists(st.sampled_from([*BEFORE.split("\n")[1:], "", "    A --> B", "%% Note"]), max_size=6)


@pytest.mark.parametrize("path, layout, margin", FILES)
@pytest.mark.parametrize("ending", ["\n", "\r\n"])
@given(lines=LINES)
def test_only_the_diagram_is_replaced(path, layout, margin, ending, lines):
    def saved(source):
        return layout.format(textwrap.indent(source, margin)).replace("\n", ending)

    after = "\n".join(["flowchart LR", *lines]).rstrip()
    (diagram,) = diagrams_in(path, saved(BEFORE))
    assert diagram.source == BEFORE
    assert replaced(saved(BEFORE), diagram, after) == saved(after)


def test_lines_that_stay_keep_their_own_endings_and_spaces():
    text = "flowchart LR\r\n    Web --> API  \n    API --> Redis\r\n    API --> Files\n"
    assert replaced(text, diagrams_in("a.mmd", text)[0], AFTER) == text.replace("Redis", "Postgres")


@pytest.mark.parametrize("text", ["```mermaid\n```", "```mermaid\ngraph TD", "```python\nx\n```", "mermaid"])
def test_an_empty_unclosed_or_other_block_is_no_diagram(text):
    assert diagrams_in("a.md", text) == []


@pytest.mark.parametrize(
    "line, why",
    [
        ("```", "a fence"),
        ("  ~~~", "a fence"),
        ("----", "a fence"),
        ("%%{init: {'securityLevel': 'loose'}}%%", "settings"),
        ("click API call run()", "a click"),
        ('A --> B; CLICK A "/x"', "a click"),
        ('A@{ img: "/x.png" }', "a click"),
        ('A["see https://example.com"]', "a click"),
        ('A["<img src=x>"]', "HTML"),
        ('A["<<img src=x>>"]', "HTML"),
        ("A[\x1b]", "a control character"),
    ],
)
def test_what_was_not_there_may_not_be_added(line, why):
    assert why_refused(BEFORE, f"{AFTER}\n{line}").startswith(f"adds {why}")
    assert why_refused(f"{BEFORE}\n{line}", f"{AFTER}\n{line}") is None


@pytest.mark.parametrize(
    "line", ["link --> click", "A <--> B", "A ~~~ B", 'A["p99 < 2 s"]', "<<interface>> A"]
)
def test_mermaids_own_notation_is_allowed(line):
    assert why_refused(BEFORE, f"{AFTER}\n{line}") is None


def test_the_type_must_stay():
    settings = "---\ntitle: Parts\n---\n%% A comment\n"
    assert why_refused(f"{settings}graph TD", f"{settings}flowchart LR") is None
    assert why_refused(f"{settings}graph TD", f"{settings}sequenceDiagram") == "is no longer a flowchart"
    assert why_refused(BEFORE, "") == "is no longer a flowchart"
    assert why_refused(BEFORE, settings + AFTER) == "adds settings or an init directive"
