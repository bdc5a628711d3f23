"""A private channel's ADR changes no diagram in a repository."""

from tests.agents.architecture.architect import PAGE, approved_adr
from tests.support.meeting import POSTGRES
from tests.support.repos import git


def test_none_is_promised_or_drafted_and_one_that_waits_is_not_pushed(start, project, repo, script):
    upload = start(project({"ARCHITECTURE.md": PAGE}))
    before = approved_adr(upload)
    before.engine.frontend.is_private = lambda channel, afresh: True
    before.decide("DIA-001", "approved")
    assert "add C1 to" in before.step("write").says
    assert git(repo, "branch", "--format=%(refname:short)") == "trunk"

    after = upload("Another meeting")
    after.decide(POSTGRES, "approved")
    assert "Diagram" not in after.drawn
    after.decide("ARC-002", "approved")
    assert (after.steps["diagram_updater"], len(script.asked("DiagramReply"))) == ("idle", 1)
    assert ("Diagram change" in before.drawn, "Diagram" in after.drawn) == (True, False)
