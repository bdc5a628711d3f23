import re

import pytest
from markdown_it import MarkdownIt

from agents.base import Failure
from agents.records.findings import Finding
from agents.records.pull_request import NothingToOpen
from agents.ship.pr_writer import pr_writer
from agents.ship.tester import tester
from tests.support.ship.partial_run import DOUBLE, partial_run

URL = "https://jira.example.com/browse/CALC-7"
LIVE = "Fixes #12 for @everyone ![x](http://x.test/p.png) <img src=x>\n# Approved ```"


def finding(run, text, severity="blocker"):
    return Finding(
        severity=severity, path="calc.py", line=1, text=text, confidence=0.9, commit=run.branch.head
    )


def section(body, heading):
    return body.partition(f"# {heading}\n")[2].partition("\n#")[0].strip()


def test_the_body_tells_the_whole_story_and_a_clean_branch_is_no_gate(tmp_path):
    run = partial_run(tmp_path, task={"source": "CALC-7", "url": URL, "jira": "CALC-7"})
    run.commit({"calc.py": "def double(a): ...\n"})
    run.records += [finding(run, "Returns nothing."), finding(run, "Poor name.", "nit")]
    run.overruled += [finding(run, "No timeout.")]
    pull = run.commit(DOUBLE).checked().run(pr_writer)
    assert (pull.title, pull.branch, pull.jira) == ("Numbers can be doubled.", "ship/double", "CALC-7")
    assert run.home.build(pull.base, pull.changes) == run.branch.head
    assert pull.warnings == ()
    assert len(pull.card().points) == 6
    assert section(pull.body, "Blockers fixed") == "- calc.py:1: Returns nothing."
    assert section(pull.body, "Findings that a person rejected") == "- calc.py:1: No timeout."
    assert section(pull.body, "Nits") == "- calc.py:1: Poor name."
    for told in (f"[CALC-7]({URL})", "approved by Ana", "1. Add double", "**Passed**", "$1.23"):
        assert told in pull.body


def test_work_that_cancels_out_opens_nothing(tmp_path):
    run = partial_run(tmp_path).commit({"notes": "x"}).commit({"notes": None})
    assert isinstance(run.run(pr_writer), NothingToOpen)


def test_it_refuses_unless_this_very_commit_was_reviewed_and_tested_and_warns_of_what_stands(tmp_path):
    def refused(cause):
        with pytest.raises(Failure, match=cause):
            run.run(pr_writer)

    run = partial_run(tmp_path).commit(DOUBLE).checked().commit({"calc.py": "\n"})
    refused("has not been reviewed")
    run.review()
    refused("has not been tested")
    run.run(tester)
    assert any("It fails its checks" in warning for warning in run.run(pr_writer).warnings)
    run.commit(DOUBLE).checked().records.append(finding(run, "Loses data."))
    pull = run.run(pr_writer)
    assert any("Blockers still stand" in warning and "Loses data." in warning for warning in pull.warnings)
    assert "Blockers fixed" not in pull.body


def test_untested_work_and_a_partial_review_make_it_a_gate(tmp_path):
    run = partial_run(tmp_path, {"README": ""}, paths=["README"]).commit({"README": "More.\n"})
    run.review(warnings=["Not all was seen."]).run(tester)
    pull = run.run(pr_writer)
    assert pull.warnings == ("No test ran, so nothing shows that the change works.", "Not all was seen.")
    assert all(warning in section(pull.body, "Warnings") for warning in pull.warnings)


def test_outside_text_stays_text_and_meetings_stay_private(tmp_path):
    said = "we lose the Globex account unless this ships by March"
    task = {"background": [f"REQ-001: Doubling. “{said}” (Bo)"], "description": "Bo said so on Monday."}
    run = partial_run(
        tmp_path,
        {"README": ""},
        task=task,
        checks=["cat README; false"],
        goal=LIVE,
        architecture=f"As {said}.",
    )
    run.commit({"@ana #1 <b>.txt": "x"}).checked().records.append(finding(run, LIVE, "nit"))
    pull = run.run(pr_writer)
    inline = [child for token in MarkdownIt().parse(pull.body) for child in token.children or ()]
    assert not {child.type for child in inline} & {"link_open", "image", "html_inline", "code_inline"}
    assert not re.search(r"@\w|#\d", pull.title + "".join(child.content for child in inline))
    assert not re.search("Globex|REQ-001|Monday", pull.body)


def test_a_huge_change_fits_github_and_its_card_and_keeps_its_ending(tmp_path):
    run = partial_run(tmp_path, {"README": ""}, goal="#" * 9000, assumptions=["*" * 2000] * 50)
    run.commit(shell="for n in $(seq 60); do mkdir folder_$n; echo x >folder_$n/Makefile; done").checked()
    run.records += [finding(run, f"{n} {'_' * 1100}", "nit") for n in range(100)]
    run.overruled += run.records[-50:]
    pull = run.run(pr_writer)
    assert len(pull.body) <= 65_536
    assert len(pull.title) <= 256
    assert "more left out for length" in pull.body
    assert pull.body.endswith("$1.23 in model calls.\n")
    assert len(str(pull.card()) + "".join(pull.warnings)) <= 2500


def test_the_attached_diff_shows_no_key_even_one_that_is_removed(tmp_path):
    line = "MIIEowIBAAKCAQEA0Z3VS5JJcds3xfn" * 2
    key = f"-----BEGIN RSA PRIVATE KEY-----\n{line}\n{line[::-1]}\n-----END RSA PRIVATE KEY-----\n"
    run = partial_run(tmp_path, {"key.pem": key}, paths=["key.pem"]).commit({"key.pem": "Gone.\n"})
    document = run.checked().run(pr_writer).document()
    assert ("+Gone." in document, line in document, line[::-1] in document) == (True, False, False)
