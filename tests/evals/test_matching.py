import json
import re

import pytest
from typer.testing import CliRunner

from evals import matching
from evals.__main__ import app
from evals.messages_api import MessagesApi

TITLES = ("Export invoices as CSV", "Rotate the signing keys", "Dark theme")
DRAFTS = {
    "Let people download their bills.": ["APP-1"],
    "Change the signing keys each month.": ["APP-3"],
    "Export invoices by email.": [],
}


@pytest.fixture
def folder(tmp_path, model_folder):
    def write(name, rows):
        (tmp_path / name).write_text("\n".join(map(json.dumps, rows)))

    write("issues.jsonl", ({"key": f"APP-{n}", "title": title} for n, title in enumerate(TITLES, 1)))
    write("some.drafts.jsonl", ({"text": text, "matches": keys} for text, keys in DRAFTS.items()))
    return tmp_path


def score(folder, *options, **env):
    return CliRunner().invoke(app, ["matching", str(folder), *options], env=env)


def test_a_match_that_is_no_candidate_is_listed(folder, monkeypatch):
    monkeypatch.setattr(matching, "CANDIDATES", 1)
    words = score(folder).output
    assert "some: among the 1 candidates for 1 of 2, and first for 1" in words
    assert "no candidate is APP-3: Change the signing keys" in words


def test_live_counts_the_matches_that_are_named_missed_and_false(folder):
    def judge(request):
        invoices = re.search(r"Candidate (\d+) \(APP-1", request.user)[1]
        return {"same": 0 if "each month" in request.user else int(invoices)}

    with MessagesApi(judge) as api:
        words = score(folder, "--live", ANTHROPIC_API_KEY="dummy-key", ANTHROPIC_BASE_URL=api.url).output
    assert "some: named for 1 of 2, with 1 false among 3 drafts" in words
    assert "falsely named APP-1: Export invoices by email." in words
    assert "not named APP-3" in words
    assert not any("another draft" in request.user for request in api.requests)


def test_a_bad_line_is_named(folder):
    (folder / "some.drafts.jsonl").write_text('{"text": "No label."}')
    result = score(folder)
    assert (result.exit_code, result.output) == (1, "some.drafts.jsonl: matches: Field required\n")
