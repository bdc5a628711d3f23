"""Finding a record by any of its names, and following its chain."""

import pytest
from sqlalchemy import event

from agents.base import Capabilities
from agents.records.minutes import Action, Closure
from agents.records.task import Feedback
from agents.reports.chain import trace
from agents.reports.lookup import named
from bot.queries.memory import ProjectMemory

REPOSITORIES = ["acme/api", "acme/web"]


def ids(memory, words, repositories=REPOSITORIES):
    return [entry.id for entry in named(memory, words, repositories)]


def chain(memory, name):
    return [entry.id for entry in trace(memory, memory.entry(name)).entries]


@pytest.fixture
def shipped(past):
    meeting = past.meeting()
    past.ship(past.ticket(past.requirement(meeting), "TASK-12"), 7)
    past.adr(past.decision(meeting), "ADR-0007")
    return meeting


def test_a_record_is_found_however_its_name_is_typed(memory, shipped):
    spellings = {
        "REQ-001": ["REQ-001", "req-1", "req 1", "Req001", "REQ-0001", "REQ\u2011001", "req_1"],
        "TKT-001": ["TASK-12", "task-12", "task 12", "task-012", "tkt-1"],
        "ARC-001": ["ADR-0007", "adr 7", "adr-7", "ADR #7", "arc-1"],
        "PR-001": [
            "acme/api#7",
            "ACME/API#7",
            "api#7",
            "#7",
            "PR 7",
            "pr #7",
            "PR#7",
            "pull request 7",
            "pr-1",
        ],
        "MTG-001": ["mtg 1"],
    }
    for name, typed in spellings.items():
        assert [words for words in typed if ids(memory, words) != [name]] == []
    for words in ("PR 1", "#1", "web#7", "pi#7", "other/api#7", "ADR-1", "REQ-" + "9" * 5000, "%", "", "7"):
        assert ids(memory, words) == []
    assert ids(memory, "PR 1", repositories=[]) == ["PR-001"]


def test_a_number_in_two_repositories_gives_both(memory, past, shipped):
    past.ship("REQ-001", 7, repository="web")
    assert (ids(memory, "#7"), ids(memory, "web#7")) == (["PR-001", "PR-002"], ["PR-002"])


def test_a_jira_key_that_looks_like_one_of_our_ids_means_the_ticket(memory, past):
    past.ticket(past.requirement(past.meeting()), "REQ-1")
    assert (ids(memory, "req-1"), ids(memory, "req-001")) == (["TKT-001"], ["REQ-001"])


def test_the_chain_is_the_same_from_any_point_on_it(memory, past, shipped):
    past.requirement(past.meeting(day=11), repeats="REQ-001")
    whole = ["REQ-001", "REQ-002", "TKT-001", "SHIP-001", "PLAN-001", "PR-001"]
    assert [chain(memory, name) for name in whole] == [whole] * len(whole)
    assert chain(memory, "ARC-001") == ["DEC-001", "ARC-001"]
    assert chain(memory, "MTG-001") == ["MTG-001", *whole, "DEC-001", "ARC-001"]


def test_inner_records_are_reached_through_and_shown_only_if_asked_for(memory, past, shipped):
    feedback = Feedback(url="", points=("Rename it.",), seen=("1",), built_on=past.on("PR-001"))
    past.pull(past.add("PR-001", feedback, "reviewer"), 7, "merged")
    assert ids(memory, "#7") == ["PR-002"]
    assert chain(memory, "PR-002") == ["REQ-001", "TKT-001", "SHIP-001", "PLAN-001", "PR-002"]
    assert chain(memory, "FBK-001")[-3:] == ["PLAN-001", "FBK-001", "PR-002"]


def test_what_closed_an_action_is_part_of_its_chain(memory, past):
    action = past.add(past.meeting(), Action(text="Write the migration."), "minutes")
    closure = Closure(item=action, outcome="done", text="It is written.")
    past.add(past.meeting(day=11), closure, "commitment_tracker", closes=action)
    assert chain(memory, "ACT-001") == chain(memory, "CLS-001") == ["ACT-001", "CLS-001"]


def test_a_replacement_is_beside_the_chain_and_its_gaps_are_its_own(memory, past, shipped):
    past.requirement(past.meeting(day=11), "Exports finish in a second.", supersedes="REQ-001")
    traced = trace(memory, memory.entry("TKT-001"))
    assert "REQ-002" in traced.beside
    assert [(gap.about, gap.kind.value) for gap in traced.gaps(Capabilities(True, True))] == [
        ("TKT-001", "stale"),
        ("PR-001", "stale"),
    ]


def test_records_that_a_channel_may_not_see_are_in_no_chain(engine, past, shipped):
    past.ticket(past.requirement(shipped, "Exports are signed."), state="open")
    past.requirement(shipped, "Only a draft.", state="open")
    past.requirement(past.meeting(channel="C2"), repeats="REQ-001")
    sibling, stranger = ProjectMemory(engine, "C2"), ProjectMemory(engine, "C9")
    assert (chain(sibling, "REQ-002"), ids(sibling, "REQ-3"), ids(sibling, "TKT-2")) == (["REQ-002"], [], [])
    assert "REQ-003" not in chain(sibling, "MTG-001")
    engine.frontend.with_guests.add("C2")
    with_guests = ProjectMemory(engine, "C2")
    assert chain(with_guests, "REQ-004") == ["REQ-004"]
    for words in ("REQ-001", "TASK-12", "acme/api#7", "ADR-0007", "MTG-001"):
        assert ids(stranger, words) == ids(with_guests, words) == []


@pytest.mark.sqlite
def test_a_chain_costs_the_database_no_more_as_the_project_grows(engine, memory, past, database, shipped):
    engine.frontend.with_guests.add("C1")  # With one channel to read, its index looks best to SQLite.
    ticks = []

    @event.listens_for(database.engine, "checkout")
    def count(connection, *_):
        connection.set_progress_handler(lambda: ticks.append(1), 10)

    def work():
        ticks.clear()
        trace(memory, named(memory, "#7", REPOSITORIES)[0])
        return len(ticks)

    def grow(numbers):
        for n in numbers:
            past.ship(past.ticket(past.requirement(past.meeting()), f"TASK-{n}"), n)

    grow(range(100, 102))
    before = work()
    grow(range(102, 117))
    assert 0 < work() <= before * 1.05
