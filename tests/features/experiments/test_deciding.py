from types import SimpleNamespace

import pytest

from agents.experiments.scoring import DecisionSummary, open_statuses
from agents.records import spelled
from agents.records.minutes import Decision
from agents.reports.chain import trace
from bot.engine.run import Refused
from bot.queries.activity import ChannelActivity
from tests.features.experiments.experiments import GOOD, HEADER
from tests.support.databases import stored
from tests.support.threads import thread


def test_one_experiment_must_meet_everything_and_may_arrive_in_parts(team):
    team.opens()
    team.attaches(f"{HEADER}sharp,0.95,100\nbroad,0.8,900\nblank,0.99,\n")
    team.attaches('{"accuracy": 0.99}')
    team.attaches('{"labelled_examples": 500}')
    assert team.names("decision") == []
    assert "Not ready" in open_statuses(team.memory())[0].summary

    team.attaches("run,labelled_examples\nsharp,250\n")
    team.attaches(f"{HEADER}later,0.99,999\n")
    assert team.ready == team.names("decision") == ["DEC-001"]

    team.edit("DEC-001", text="Ship it.")
    team.decide("DEC-001", "approved")
    (decision,) = team.memory("C2").approved(Decision)
    assert (decision.record.text, decision.stale) == ("Ship it.", None)
    assert decision.record.grounds == (
        "sharp: accuracy 0.95 (needs ≥ 0.9)",
        "sharp: labelled_examples 250 (needs ≥ 200)",
    )
    assert open_statuses(team.memory()) == []
    assert "Decided in DEC-001" in team.shows()
    (page,) = team.engine.settings.home.rglob("DEC-001*.md")
    assert "accuracy 0.95" in page.read_text()
    with pytest.raises(Refused, match="no open decision"):
        team.attaches(GOOD)

    team.decide("DEC-001", "rejected")
    assert len(open_statuses(team.memory())) == 1


def test_a_later_value_updates_a_ready_or_makes_it_stale_even_if_reworded(team):
    team.opens()
    team.attaches(GOOD)
    team.edit("DEC-001", text="Ship it.")
    team.attaches("run,accuracy\nsmall-3,0.94\n")
    assert team.ready == ["DEC-001"]
    assert (team.card("DEC-001").card.text, "0.94" in team.card("DEC-001").card.points[0]) == (
        "Ship it.",
        True,
    )

    team.edit("DEC-001", text="Ship it now.")
    team.attaches("run,accuracy\nsmall-3,nan\n")
    assert team.ready == []
    assert "No longer ready" in team.shows()
    with pytest.raises(Refused, match="withdrawn or revised"):
        team.decide("DEC-001", "approved")

    team.decide("RES-003", "rejected")
    assert len(team.ready) == 1


def test_rejected_results_and_edited_criteria_make_a_ready_stale(team):
    team.opens(approved=False)
    team.attaches(GOOD)
    assert team.ready == []
    assert "classifier" not in team.shows("RES-001")
    team.decide("EXP-001", "approved")
    assert team.ready == ["DEC-001"]

    team.edit("EXP-001", criteria=("accuracy >= 95%",))
    assert team.ready == []
    team.decide("EXP-001", "approved")
    assert team.ready == []
    team.edit("EXP-001", criteria=("accuracy >= 92%",))
    team.decide("EXP-001", "approved")
    assert team.ready == ["DEC-002"]

    team.decide("RES-001", "rejected")
    assert team.ready == []
    assert "No results yet" in team.shows()


def test_a_rejected_outcome_gives_way_to_the_next_and_is_not_offered_again(team):
    team.opens()
    team.attaches(f"{GOOD}small-4,0.92,300\n")
    team.decide("DEC-001", "rejected")
    assert "small-4" in team.card(*team.ready).card.text
    team.decide("DEC-002", "rejected")
    team.attaches(GOOD)
    assert (team.ready, len(team.names("decision"))) == ([], 2)
    team.decide("DEC-002", "reopened")
    assert team.ready == ["DEC-002"]


def test_an_outcome_can_be_approved_while_the_evidence_is_being_looked_at_again(team):
    team.opens()
    team.attaches(GOOD)
    team.run_of("RES-001").decide("RES-001", "approved", go=False)
    run = team.run_of("DEC-001")
    run.advance("evidence_collector")
    assert run.steps["readiness_detector"] == "queued"
    team.decide("DEC-001", "approved")
    assert (open_statuses(team.memory()), team.names("decision")) == ([], ["DEC-001"])


def test_a_run_counts_only_once_it_has_finished(team):
    team.opens()
    team.attaches("run,status,accuracy,labelled_examples\na,FAILED,0.99,300\nb,RUNNING,0.95,300\n")
    team.attaches("run,status,accuracy\na,FINISHED,0.99\n")
    assert team.ready == []
    team.attaches("run,status,accuracy\nb,FINISHED,0.95\n")
    assert team.ready == ["DEC-001"]


def test_results_go_only_to_decisions_that_use_them_and_cross_channels_only_once_approved(team):
    team.opens()
    team.opens("latency_ms < 50")
    with pytest.raises(Refused, match=r"It has rmse, and the criteria name accuracy"):
        team.attaches('{"rmse": 3}')
    with pytest.raises(Refused, match="no open decision"):
        team.attaches(GOOD, "C3")

    team.attaches(GOOD, "C2")
    assert team.names("attached results") == ["RES-001"]
    assert "small-3" not in team.shows()
    team.decide("RES-001", "approved")
    assert team.ready == ["DEC-001"]

    memory = team.memory("C2")
    (section,) = DecisionSummary(memory, ChannelActivity(team.engine, "C2", memory)).section()
    assert [spelled(fact).split(" — ")[1] for fact in section.facts] == ["criteria met", "no results yet"]

    team.frontend.with_guests.add("C2")
    assert open_statuses(team.memory("C2")) == []


def test_forgotten_results_no_longer_count(team):
    team.opens()
    team.attaches(f"{HEADER}zeppelin,0.5,10\n")
    assert "zeppelin" in team.shows()
    team.run_of("RES-001").forget()
    team.settle()
    assert b"zeppelin" not in stored(team.engine.database)
    assert "No results yet" in team.shows()


def test_a_decisions_run_is_named_by_its_id_and_only_its_approved_question(team):
    def origin(channel):
        found = team.memory(channel).entry("EXP-001").origin
        return found.id, found.title

    team.opens(approved=False)
    assert origin("C1") == ("EXP-001", "Decision by experiment")
    team.edit("EXP-001", text="Ship?")
    team.decide("EXP-001", "approved")
    team.edit("EXP-001", text="Not for other channels yet")
    assert origin("C2") == ("EXP-001", "Ship?")


def test_an_approved_outcome_stays_decided_while_it_is_edited_and_lacks_no_adr(team):
    team.opens()
    team.attaches(GOOD)
    team.edit("DEC-001", architectural=True)
    team.decide("DEC-001", "approved")
    memory = team.memory()
    chain = trace(memory, memory.entry("EXP-001"))
    assert [one.id for one in chain.entries] == ["EXP-001", "DEC-001"]
    assert chain.gaps(SimpleNamespace(tracker=False, repository=False)) == []

    team.edit("DEC-001", text="Ship it.")
    assert "Decided. An edit waits" in team.shows()
    assert "Ready to decide" not in team.shows()
    with team.run_of("EXP-001").view() as run:
        head = str(thread(run)["status"].message)
    assert "Closed by" in head and "Ship it." not in head
