"""Search, passages, traces and lookups by name, and whose view a step or the data folder gets."""

from dataclasses import replace

import pytest

from agents.interfaces.lookup import (
    GetRecord,
    ListRecords,
    LookUp,
    Lookup,
    ReadPassage,
    SearchRecord,
    TraceRecord,
)
from agents.records.inquiry import Inquiry
from agents.tools import Misuse
from bot.cli.terminal import Terminal, service_for
from bot.engine.context import StepContext
from bot.engine.run import Refused
from bot.features.documents.indexing import poll
from bot.routes import ROUTING
from bot.service import project_service
from tests.features.documents.team_documents import FILES, OLD, REDIS
from tests.support.backlog import issue, put_in_backlog
from tests.support.memory import EMAIL, LOGS, LOGS_LONGER, MEETINGS_ONLY, MemoryScript
from tests.support.runs import start_run
from tests.support.team_pulls import add_pull

PROJECTS = {"app": {"channels": ["C1", "C2"]}, "web": {"channels": ["C3"]}}


@pytest.fixture
def team(start_team, claude, model_folder):
    claude.answer = MemoryScript()
    routes = {**MEETINGS_ONLY.routes, Inquiry: ROUTING.routes[Inquiry]}
    return start_team(replace(MEETINGS_ONLY, routes=routes), PROJECTS)


def refusal(tool, asked):
    with pytest.raises(Misuse) as raised:
        tool(asked)
    return str(raised.value)


def test_a_search_brings_what_replaced_a_match_and_says_what_became_of_each_line(team):
    team.claude.answer.verdicts[LOGS_LONGER, LOGS] = "contradicts"
    team.meets(LOGS, EMAIL).approve(LOGS).decide(EMAIL, "rejected")
    team.agrees(LOGS_LONGER, channel="C2")
    lookup = team.service().lookup
    found = lookup.search(SearchRecord(query="REQ-001"))
    old = found.records[0]
    assert (old.status, old.marks, old.later) == ("superseded", ("superseded by REQ-003",), ("REQ-003",))
    assert {one.id: one.status for one in (*found.records, *found.related)}["REQ-003"] == "in force"
    kept, turned_down = lookup.read_passage(ReadPassage(meeting="MTG-001", first=0, last=99)).lines
    assert (kept.text, kept.records, kept.later) == (LOGS, ("REQ-001",), ("REQ-003",))
    assert (turned_down.turned_down, turned_down.marks) == (True, ("REQ-002, drafted from it, was rejected",))
    assert "lines 1 to 2" in refusal(lookup.read_passage, ReadPassage(meeting="MTG-001", first=3, last=9))
    assert "no transcript" in refusal(lookup.read_passage, ReadPassage(meeting="MTG-002", first=1, last=9))


def test_what_is_hidden_gets_the_same_answer_as_what_does_not_exist(team):
    lookup = team.service().lookup

    def answers():
        return [
            refusal(lookup.get_record, GetRecord(id="REQ-001")),
            refusal(lookup.trace, TraceRecord(id="REQ-001")),
            refusal(lookup.read_passage, ReadPassage(meeting="MTG-001", first=1, last=9)),
            refusal(lookup.list_records, ListRecords(meeting="MTG-001")),
            lookup.look_up(LookUp(name="REQ-001")),
            lookup.list_records(ListRecords(status="any")),
        ]

    absent = answers()
    team.meets(LOGS, channel="C2")
    assert answers() == absent


def test_a_viewer_with_no_channel_has_each_project_and_can_name_one(team):
    team.agrees(LOGS)
    team.agrees(LOGS_LONGER, channel="C3")
    lookup = team.service(None).lookup
    assert {one.project for one in lookup.search(SearchRecord(query="logs")).records} == {"app", "web"}
    narrowed = lookup.list_records(ListRecords(project="Web"))
    assert (narrowed.title, [one.text for one in narrowed.records]) == ("Records in web", [LOGS_LONGER])
    assert refusal(team.service().lookup.list_records, ListRecords(project="web")).endswith("can see app.")


@pytest.mark.parametrize(("channel", "projects"), [("C2", ["app"]), ("D1", ["app", "web"])])
def test_a_step_reads_as_whoever_asked_and_where(team, channel, projects):
    team.meets(LOGS)
    team.meets(EMAIL, channel="C3")
    asked = start_run(team.engine, Inquiry(question="mine"), channel, go=False)
    with team.engine.view(asked.id) as run:
        (step,) = run.steps()
        lookup = StepContext(team.engine, run, step, team.engine.routing.agents[step.agent]).use(Lookup)
    assert sorted(lookup.projects) == projects
    assert lookup.list_records(ListRecords()).total == (2 if channel == "D1" else 0)
    assert lookup.person("me").user == "ana"


def test_whoever_has_the_data_folder_sees_all_of_one_project(team):
    team.frontend.private.add("C2")
    for channel in ("C1", "C2", "C3", "C9"):
        team.meets(f"Keep {channel}.", channel=channel)
    engine = replace(team.engine, frontend=Terminal())

    def texts(name):
        return [one.text for one in project_service(engine, name).lookup.every_record(ListRecords())]

    assert (texts("app"), texts("C9")) == (["Keep C1.", "Keep C2."], ["Keep C9."])
    with pytest.raises(Refused, match="There are: app, web, C9"):
        texts("C1")


def test_a_trace_runs_from_the_quote_to_the_pull_requests_and_names_the_gaps(engine, past):
    requirement = past.requirement(past.meeting())
    past.ticket(requirement, "TASK-1")
    add_pull(engine.database, 7, "TASK-1", state="merged", ended_at=2e9, into_default=True)
    found = service_for(engine, "C2").lookup.trace(TraceRecord(id="task 1"))
    assert [(one.id, one.key) for one in found.records] == [(requirement, None), ("TKT-001", "TASK-1")]
    assert found.records[0].evidence[0].quote == "Well, Exports finish in a minute."
    assert [(one.key, one.status, one.about) for one in found.pulls] == [("acme/api#7", "merged", "TKT-001")]
    assert len(found.gaps) == 1 and "TASK-1" in found.gaps[0]


def test_issues_and_documents_are_looked_up_unless_a_guest_would_see(
    start_team, repository, site, model_folder
):
    repository.push(FILES)
    project = {"channels": ["C1", "C2"], "jira": "TASK", "repositories": {"api": {"path": repository.path}}}
    team = start_team(MEETINGS_ONLY, {"app": project}, site)
    team.meets(LOGS, go=False)
    poll(team.engine)
    put_in_backlog(team.engine, issue("TASK-240", "Stream exports", assignee="Sam Lee"))

    def found(channel):
        lookup = team.service(channel).lookup
        outside = lookup.look_up(LookUp(name="task-240")).outside
        assert outside == lookup.search(SearchRecord(query="Who has TASK-240?")).outside
        adrs = lookup.look_up(LookUp(name="ADR-0003")).documents
        return [(one.title, one.person) for one in outside], [
            (one.name, one.paragraphs[-1].text) for one in adrs
        ]

    everything = [("Stream exports", "Sam Lee")], [(OLD, REDIS)]
    team.frontend.with_guests.add("C1")
    assert (found("C1"), found("C2"), found(None)) == (([], []), everything, everything)
    team.frontend.with_guests.add("C2")
    assert found(None) == ([], [])
