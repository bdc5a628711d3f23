from dataclasses import replace

import pytest

from tests.agents.architecture.architect import AFTER, BEFORE, PAGE, approved_adr
from tests.support.repos import commit, git

FILE = "ARCHITECTURE.md"


def changes(run):
    return [view for view in run.cards if view.row.kind == "diagram change"]


def test_the_card_shows_the_diff_and_approval_makes_a_branch(start, project, repo):
    page = "\ufeff" + PAGE.replace("\n", "\r\n")
    run = approved_adr(start(project({FILE: page})))
    view = run.only("diagram change")
    assert "-    API --> Redis\n+    API --> Postgres" in view.card.code
    assert (view.warnings, git(repo, "branch", "--format=%(refname:short)")) == ((), "trunk")

    moved = page.replace("Three parts.", "```mermaid\r\npie\r\n```")
    head = commit(repo, {FILE: moved})
    run.decide("DIA-001", "approved")
    assert run.step("write").says == f"branch {view.record.branch} in {repo}"
    assert git(repo, "rev-parse", "trunk", f"{view.record.branch}^").split() == [head, head]
    git(repo, "switch", "--quiet", view.record.branch)
    assert (repo / FILE).read_bytes() == moved.replace("Redis", "Postgres").encode()


def test_a_diagram_that_has_changed_since_is_not_overwritten_and_can_be_redone(start, project, repo, script):
    run = approved_adr(start(project({FILE: PAGE})))
    commit(repo, {FILE: PAGE.replace("Files", "Blobs")})
    run.decide("DIA-001", "approved")
    assert run.step("write").says.startswith(f"The diagram in {FILE} has changed or gone")
    assert git(repo, "branch", "--format=%(refname:short)") == "trunk"

    script.changes[0]["mermaid"] = AFTER.replace("Files", "Blobs")
    run.decide("DIA-001", "rejected")
    run.again("diagram_updater", "Keep Blobs.")
    assert "- Keep Blobs." in script.asked("DiagramReply")[-1]
    run.decide("DIA-001", "approved")
    assert "Postgres\n    API --> Blobs" in git(repo, "show", f"{run.card('DIA-001').record.branch}:{FILE}")


def test_with_no_diagram_no_model_is_asked(start, project, script):
    run = approved_adr(start(project({FILE: "Words.", "tests/case.mmd": BEFORE, "README.md": PAGE})))
    assert (run.steps["diagram_updater"], script.asked("DiagramReply")) == ("idle", [])


@pytest.mark.parametrize("reply", [[], [{"diagram": 1, "reason": "None.", "mermaid": f"{BEFORE}  \n"}]])
def test_no_change_makes_no_card_and_takes_back_an_earlier_one(start, project, script, reply):
    run = approved_adr(start(project({FILE: PAGE})))
    script.changes = reply
    run.again("diagram_updater")
    assert (run.steps["diagram_updater"], changes(run)) == ("done", [])


def test_a_bad_drawing_fails_and_a_drastic_one_is_warned_of(start, project, script):
    script.changes[0] |= {"diagram": 2, "mermaid": f"```mermaid\n{AFTER}\n```"}
    run = approved_adr(start(project({FILE: PAGE, "docs/parts.mmd": BEFORE})))
    assert "docs/parts.mmd was refused, because it adds a fence" in run.step("diagram_updater").says
    script.changes[0] |= {"diagram": 3}
    run.again("diagram_updater")
    assert (run.step("diagram_updater").says, changes(run)) == (
        "Claude changed a diagram that does not exist.",
        [],
    )

    script.changes[0] |= {"diagram": 2, "mermaid": "flowchart LR" + "\n    API --> Postgres" * 150}
    run.again("diagram_updater")
    view = run.only("diagram change")
    assert view.warnings == ("It removes or rewrites 3 of the diagram's 4 lines.",)
    assert view.card.code.endswith("The rest is under Read it all.")
    assert view.record.document().count("Postgres") == 150


def test_a_file_that_is_not_utf8_is_left_alone(start, project):
    run = approved_adr(start(project({FILE: f"Café\n{PAGE}".encode("cp1252")})))
    assert run.step("diagram_updater").says.startswith(f"{FILE} is not UTF-8")


@pytest.mark.parametrize("text, state", [(PAGE, "declined"), ("Words.", "idle")])
def test_with_no_key_it_declines_only_if_there_is_a_diagram(start, project, text, state):
    run = start(project({FILE: text}))()
    run.decide("DEC-001", "approved")
    run.decide("ARC-001", "approved", go=False)
    run.engine = replace(run.engine, claude=None)
    run.drain()
    assert run.steps["diagram_updater"] == state
