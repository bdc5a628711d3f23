"""What applies to a coding task. The records and the repositories are model-written."""

import pytest

from agents.interfaces.lookup import SearchRecord
from agents.records.minutes import Minutes
from agents.records.requirement import Requirement
from agents.tools import Misuse
from bot.cli.terminal import service_for
from tests.features.builds import conftest as builds
from tests.features.builds.merging import NO_FLOATS, PATH, agrees, decision, drafts, merges
from tests.features.coding.calls import call
from tests.features.tickets import test_code as tickets
from tests.support.meeting import reading
from tests.support.tickets import SAID

coder, team_with, project, folder = builds.coder, builds.team_with, tickets.project, tickets.folder
pytestmark = pytest.mark.usefixtures("model_folder")


def applies(team, channel="C1", **asked):
    found = call(team.service(channel), "what_applies", **asked)
    return {one.record.text: " ".join(one.because) for one in found.records}


def test_it_gives_only_what_is_in_force_and_may_be_seen_with_no_model_call(team_with):
    team = team_with()
    agrees(team, decision("Amounts are floats."))
    agrees(team, decision(), supersedes="DEC-001")
    drafts(team, decision("Amounts are strings."))
    agrees(team, decision("Amounts are secret."), channel="C2")
    team.frontend.private.add("C2")
    calls = len(team.claude.requests)
    assert list(applies(team, task="Add up the amounts on an invoice")) == [NO_FLOATS]
    assert list(applies(team, files=["billing/amountInCents.py"])) == [NO_FLOATS]
    assert len(team.claude.requests) == calls
    with pytest.raises(Misuse, match="Give a task"):
        applies(team, task=" ")


def test_a_meetings_minutes_are_not_given_as_something_to_follow(engine, past):
    meeting, service, task = past.meeting(), service_for(engine, "C1"), "Store amounts as floats"
    decided = past.decision(meeting, NO_FLOATS)
    minutes = past.add(meeting, Minutes(summary="We weighed storing amounts as floats."), "minutes")
    assert minutes in [one.id for one in service.lookup.search(SearchRecord(query=task)).records]
    assert [one.record.id for one in call(service, "what_applies", task=task).records] == [decided]


def test_records_that_merges_and_tests_tie_to_the_files_come_first(team_with, coder):
    team = team_with()
    doubled = Requirement(text="Marketing can ask for twice as much.", evidence=(SAID,))
    agrees(team, decision(), doubled)
    merges(team, coder, "For REQ-001")
    found = applies(team, task="Amounts in cents", files=["/home/bo/calc/calc.py"])
    assert list(found) == [doubled.text, NO_FLOATS] and "merged for it" in found[doubled.text]
    assert "test_double" in applies(team, files=[f"./{PATH}"])[doubled.text]
    assert "merged for it" not in str(applies(team, files=["other/calc.py"]))
    team.frontend.with_guests.add("C1")
    assert "test_double" not in str(applies(team, files=[PATH]))


@pytest.mark.both_databases
def test_a_requirement_is_found_by_the_files_on_its_ticket_until_it_is_withdrawn(project, script):
    script.first["CodeReply"] = [reading(files=["billing/tax.py"])]
    team = project()
    tickets.approve(team)
    assert "its ticket names" in applies(team, files=["billing/tax.py"])[tickets.WANTED]
    assert "its ticket names" not in str(applies(team, files=["tax.py"]))
    team.reject("REQ-001")
    assert applies(team, files=["billing/tax.py"]) == {}
