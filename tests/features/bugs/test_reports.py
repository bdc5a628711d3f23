import re
import time
from itertools import count

import pytest

from agents.project.backlog_matcher import DRAFTS
from agents.prompting.golden import parse
from agents.prompting.template import Prompt, packaged
from agents.records.bug import Bug, OneOff, UnfiledBug
from agents.records.bulletin import DigestTime
from agents.records.transcript import Line, Transcript
from agents.reports.chain import trace
from agents.reports.work import on_record
from bot.features.bugs import runs
from bot.features.tickets import progress
from bot.queries import indexing
from bot.queries.counts import tally
from bot.queries.memory import ProjectMemory
from bot.store.tables import RunRow
from tests.support.backlog import read_backlog
from tests.support.databases import stored
from tests.support.meeting import AUDITED, SPEECH, TIMELY, triage
from tests.support.runs import Driver, start_run, upload
from tests.support.standins.jira_screens import Field

EXTRACTOR = "requirement_extractor"
SAME = {"same": 1}
ON_GITHUB = {"repositories": {"api": {"github": "acme/api"}}}
numbers = count()


@pytest.fixture
def complain(report):
    """The model takes every correction that it is shown for the same mistake."""
    mistake = {"nature": "drafting mistake", "agent": EXTRACTOR, "same": list(range(-1, 20))}
    return lambda engine, about, **reply: report(engine, "A joke, quokka.", about, **mistake | reply)


def meeting(engine, channel="C1"):
    return upload(engine, speech=[("Ana Ruiz", f"Hello {next(numbers)}."), *SPEECH[1:]], channel=channel)


def digest(engine):
    period = DigestTime(since=0, until=time.time(), zone="UTC", frequency="daily", asked=True)
    return start_run(engine, period)


def result(run):
    (view,) = (one for one in run.cards if one.row.kind != "check")
    return view.record


def test_a_bug_is_filed_once_on_approval_and_a_duplicate_is_only_named(engine_with, site, report, script):
    site.add_field(Field("customfield_1", "Build", "number", required=True), ["Bug"])
    engine = engine_with({"jira": "TASK"}, site)
    run = report(engine, "Exports lose a row {code} [~admin]", lines=[7, 1])
    assert "TASK requires: Build" in run.card("BUG-001").warnings[0] and not site.issues
    fields = [one.set_to("12") if one.label == "Build" else one for one in result(run).fields]
    run.edit("BUG-001", level="P0", fields=tuple(fields))
    assert {("Priority", "Highest"), ("Build", "12")} <= set(result(run).card().facts)
    run.decide("BUG-001", "approved")
    (issue,) = site.issues.values()
    assert (issue.type, issue.summary, "bug" in issue.fields["labels"]) == ("Bug", triage()["title"], True)
    assert "*Root cause*: code. The loop" in issue.description and "{code}" not in issue.description

    progress.catch_up(engine)
    read_backlog(engine)
    script.first["MatchReply"] = [SAME] * 2
    again = report(engine, title="A row is missing")
    assert f"Looks like {issue.key}, To Do." in again.card("BUG-002").warnings
    again.edit("BUG-002", fields=tuple(fields))
    again.decide("BUG-002", "approved")
    run.edit("BUG-001", cause="data")
    run.decide("BUG-001", "approved")
    assert [one.summary for one in site.issues.values()] == [triage()["title"], "A row is missing"]
    assert "*Root cause*: data" in issue.description

    assert re.search(rf"Bugs:\n- {issue.key} .*Exports lose", result(digest(engine)).as_text())
    with engine.database.read() as session:
        assert tally(session, ["C1"], ["C1"]) == {"Bugs": {"open": 2}}
    assert len(on_record(ProjectMemory(engine, "C1").find()).all(Bug)) == 2


def test_a_key_that_was_typed_anywhere_in_the_thread_is_a_candidate(engine_with, site, script):
    site.seed([("Exports lose a row", ""), ("Zeppelin", "")])
    engine = engine_with({"jira": "TASK"}, site=site)
    said = ("Exports lose a row.", "Which?", "The last.", "Always?", "Yes. It may be TASK-2.")
    lines = tuple(Line(n=n, speaker="Bo", start=None, end=None, text=one) for n, one in enumerate(said, 1))
    script.first |= {"TriageReply": [triage()], "MatchReply": [SAME]}
    row = RunRow(channel="C1", thread="1.0", started_by="ana")
    run = Driver(engine, runs.start_triage(engine, row, Transcript(format="slack", lines=lines), [1]))
    assert "Looks like TASK-2, To Do." in run.card("BUG-001").warnings


@pytest.mark.parametrize(("project", "why"), [({}, "no tracker"), (ON_GITHUB, "are public")])
def test_with_nowhere_to_file_it_a_bug_is_still_a_record(engine_with, hub, report, project, why):
    hub.repos["acme/api"].private = False
    run = report(engine_with(project, hub=hub))
    run.decide("BUG-001", "approved")
    assert isinstance(result(run), UnfiledBug) and why in result(run).unfiled
    assert run.steps == {"defect_triager": "done", "backlog_matcher": "done"} and not hub.issues
    memory = ProjectMemory(run.engine, "C1")
    assert trace(memory, memory.entry("BUG-001")).gaps(run.engine.settings.project("C1").has) == []


def test_with_no_key_it_refuses(engine_with, report):
    run = report(engine_with(anthropic_api_key=None))
    assert run.cards == [] and "ANTHROPIC_API_KEY" in run.step("defect_triager").says


def test_the_same_mistake_is_a_bug_in_the_third_meeting_and_not_before(engine_with, hub, complain, claude):
    engine = engine_with(ON_GITHUB, hub=hub)
    first = meeting(engine)
    first.decide(TIMELY, "rejected")
    first.explain(first.seen(TIMELY), "A wombat joke.")
    first.edit(AUDITED, text="Log it.")
    for nature in ("drafting mistake", "drafting mistake", "defect"):
        run = complain(engine, first, nature=nature, cause="prompt")
        assert (result(run).card().title, result(run).meetings) == ("One-off, no ticket", ("MTG-001",))
    run.decide(run.cards[0].row.name, "approved")

    elsewhere = meeting(engine, "C2")
    elsewhere.decide(TIMELY, "rejected")
    elsewhere.explain(elsewhere.seen(TIMELY), "A narwhal joke.")
    second, third = meeting(engine), meeting(engine)
    second.decide(second.check("priority_classifier"), "rejected")
    assert result(complain(engine, third)).meetings == ("MTG-001", "MTG-004")
    run = complain(engine, second)
    assert not any("narwhal" in request.user for request in claude.requests) and not hub.issues

    bug, version = result(run), Prompt.load("requirements", EXTRACTOR).hash[:8]
    assert isinstance(bug, Bug) and f"the prompt of {EXTRACTOR}, version {version}" in str(bug.card().facts)
    assert [one.meeting for one in bug.sightings] == ["MTG-001", "MTG-004", "MTG-003"]
    run.decide("BUG-001", "approved")
    (issue,) = hub.issues.values()
    assert issue.labels == ["countersign", "bug"]
    assert first.card("Log it.").row.name in issue.body and "ONE-004" in issue.body


def test_a_rejected_report_does_not_count_and_forgetting_reaches_the_rest(engine_with, complain):
    engine = engine_with()
    first, second, third = meeting(engine), meeting(engine), meeting(engine)
    complain(engine, first, happened="It drafted a wombat.")
    mistaken = complain(engine, second)
    mistaken.decide("ONE-002", "rejected")
    assert isinstance(result(complain(engine, third)), OneOff)
    run = complain(engine, second, title="Wombat jokes become requirements")
    assert "wombat" in str(result(run).sightings)

    first.forget()
    assert b"wombat" not in stored(engine.database).lower()
    for one in (second, third):
        one.forget()
    assert not re.search(rb"quokka|audit log", stored(engine.database))


def test_forgetting_reaches_all_that_repeats_a_bug(engine_with, hub, report, script):
    engine = engine_with(ON_GITHUB, hub=hub)
    first = meeting(engine)
    run = report(engine, about=first)
    script.first["TriageReply"] = [triage(title="The wombat export fails")]
    run.again("defect_triager", "Say that it is the wombat.")
    run.decide("BUG-001", "approved")
    script.first["MatchReply"] = [SAME]
    twin = report(engine)
    twin.decide("BUG-002", "approved")
    other = report(engine, about=first, nature="no defect")
    other.decide("ONE-001", "rejected")
    other.explain(other.seen("ONE-001"), "The wombat is a defect.")
    bulletin = digest(engine)
    assert "wombat" in result(bulletin).as_text()
    report(engine, "It names the wombat.", bulletin)
    indexing.index_terms(engine, lambda: True)

    first.forget()
    assert re.findall(rb".{0,60}wombat.{0,30}", stored(engine.database).lower()) == []
    assert result(twin).title == triage()["title"]


def test_two_messages_of_one_thread_may_be_two_bugs(engine_with):
    lines = tuple(Line(n=n, speaker="Bo", start=None, end=None, text=f"Fault {n}.") for n in (1, 2))

    def reported(origin, line):
        row = RunRow(origin=origin, channel="C1", thread="1.0", started_by="ana", state="active")
        return runs.start_triage(engine, row, Transcript(format="slack", lines=lines), [line])

    engine = engine_with()
    assert [reported("a", 1), reported("b", 2), reported("b", 2)] == [1, 2, None]


def test_among_many_bugs_an_old_one_is_found_by_its_meaning(engine_with, report, claude):
    engine = engine_with()
    report(engine, title="The password reset email never arrives")
    for n in range(DRAFTS + 2):
        report(engine, title=f"Invoice total {n} is rounded wrongly", lines=[])
    report(engine, title="No mail comes when I ask for a new password")
    assert claude.requests[-1].user.count("\nCandidate ") == DRAFTS
    assert "Candidate 1 (another draft; bug): The password reset" in claude.requests[-1].user


def test_the_golden_cases_fill_in_the_prompt():
    prompt = Prompt.load("review", "defect_triager")
    for case in parse(packaged("review/defect_triager.cases.yaml")):
        assert case.material.keys() == prompt.variables
        assert case.material["transcript"] in prompt.render(case.material)[1]


@pytest.mark.parametrize(("tidied_by", "kind"), [("Skip", OneOff), ("Wrong", UnfiledBug)])
def test_an_item_that_was_skipped_is_no_mistake_of_its_agent(engine_with, complain, tidied_by, kind):
    engine = engine_with()
    for earlier in (meeting(engine), meeting(engine)):
        if tidied_by == "Skip":
            earlier.weigh(TIMELY, "minor")
        else:
            earlier.decide(TIMELY, "rejected")
    assert type(result(complain(engine, meeting(engine)))) is kind
