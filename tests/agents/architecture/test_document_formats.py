"""Reads and marks documents in the formats that teams write. The samples are model-written."""

import pytest

from agents.code.adr_status import is_retired, status_of, superseded_status, with_status
from agents.code.documents import matches
from agents.code.paragraphs import paragraphs, title_of

LINKED = "Superseded by [ADR-0004](0004-new.md)"


@pytest.mark.parametrize("end", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("# 3. Q\n\n## Status\n\nAccepted\n\nAmends 2", f"# 3. Q\n\n## Status\n\n{LINKED}\n\nAmends 2"),
        ("# Q\n\n* Status: accepted\n* Date: 2020", f"# Q\n\n* Status: {LINKED}\n* Date: 2020"),
        ('\ufeff---\nstatus: "accepted"\n---\n# Q', "\ufeff---\nstatus: superseded by ADR-0004\n---\n# Q"),
        ("---\ndate: 2020\n---\n# Q", "---\nstatus: superseded by ADR-0004\ndate: 2020\n---\n# Q"),
        ("**Status:** *Accepted* (2020)", f"**Status:** {LINKED}"),
        ("**Status: Accepted**", f"**Status: {LINKED}**"),
        ("Status: Accepted <!-- or rejected -->", f"Status: {LINKED} <!-- or rejected -->"),
        ("| A | B |\n|---|---|\n| Status | Accepted |", f"| A | B |\n|---|---|\n| Status | {LINKED} |"),
        (
            "# Q\n\n| Status | Date |\n|---|---|\n| Accepted | 2020 |",
            f"# Q\n\nStatus: {LINKED}\n\n| Status | Date |\n|---|---|\n| Accepted | 2020 |",
        ),
        ("Q\n===\n\nStatus\n------\n\n- Accepted", f"Q\n===\n\nStatus\n------\n\n- {LINKED}"),
        ("# Q\n\n```\nstatus: open\n```", f"# Q\n\nStatus: {LINKED}\n\n```\nstatus: open\n```"),
    ],
)
def test_only_the_status_changes_and_it_can_be_put_back(before, after, end):
    before, after = (f"{text}\n\n## Decision\n\nRedis.\n".replace("\n", end) for text in (before, after))
    status = superseded_status(before, "adr/0003-old.md", "ADR-0004", "adr/0004-new.md")
    assert with_status(before, status) == after
    assert is_retired(after.replace("\r", "")) and not is_retired(before.replace("\r", ""))
    assert with_status(after, status_of(before)) == before


@pytest.mark.parametrize(
    ("pattern", "named"),
    [
        ("docs/prd.md", ["docs/prd.md"]),
        ("docs/*.md", ["docs/prd.md"]),
        ("./docs/**/*.md", ["docs/prd.md", "docs/specs/a.md"]),
        ("**/prd.md", ["docs/prd.md", "prd.md"]),
        ("docs/specs/", ["docs/specs/a.md", "docs/specs/b.txt"]),
        ("docs/specs/**", ["docs/specs/a.md", "docs/specs/b.txt"]),
        ("doc", []),
    ],
)
def test_a_pattern_names_files_or_the_prose_in_a_folder(pattern, named):
    paths = ["docs/prd.md", "prd.md", "docs/specs/a.md", "docs/specs/b.txt", "docs/specs/c.png"]
    assert [path for path in paths if matches(path, pattern)] == named


def test_a_paragraph_knows_its_headings_and_its_tables_header():
    text = (
        "---\nowner: Ana\n---\nExports\n=======\n\n## Limits\nOne,\nwrapped.\n- Two\n\n"
        "| Plan | Size |\n|---|---|\n| Free | 5 MB |\n\n## Code\n```sh\n# no heading\n```\n## All of it"
    )
    found = [(list(one.lines), one.under) for one in paragraphs(text.split("\n"))]
    assert found == [
        ([2], ()),
        ([8, 9], (4, 7)),
        ([10], (4, 7)),
        ([14], (4, 7, 12)),
        ([17, 18, 19], (4, 16)),
        ([20], (4,)),
    ]
    assert title_of(text.split("\n")) == "Exports"
