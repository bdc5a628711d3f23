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


def test_one_experiment_must_meet_everything_and_may_arrive_in_parts(lab):
    lab.opens()
    lab.attaches(f"{HEADER}sharp,0.95,100\nbroad,0.8,900\nblank,0.99,\n")
    lab.attaches('{"accuracy": 0.99}')
    lab.attaches('{"labelled_examples": 500}')
    assert lab.names("decision") == []
    assert "Not ready" in open_statuses(lab.memory())[0].summary

    lab.attaches("run,labelled_examples\nsharp,250\n")
    lab.attaches(f"{HEADER}later,0.99,999\n")
    assert lab.ready == lab.names("decision") == ["DEC-001"]

    lab.edits("DEC-001", text="Ship it.")
    lab.decides("DEC-001", "approved")
    (decision,) = lab.memory("C2").approved(Decision)
    assert (decision.record.text, decision.stale) == ("Ship it.", None)
    assert decision.record.grounds == (
        "sharp: accuracy 0.95 (needs ≥ 0.9)",
        "sharp: labelled_examples 250 (needs ≥ 200)",
    )
    assert open_statuses(lab.memory()) == []
    assert "Decided in DEC-001" in lab.shows()
    (page,) = lab.engine.settings.home.rglob("DEC-001*.md")
    assert "accuracy 0.95" in page.read_text()
    with pytest.raises(Refused, match="no open decision"):
        lab.attaches(GOOD)

    lab.decides("DEC-001", "rejected")
    assert len(open_statuses(lab.memory())) == 1


def test_a_later_value_updates_a_ready_or_makes_it_stale_even_if_reworded(lab):
    lab.opens()
    lab.attaches(GOOD)
    lab.edits("DEC-001", text="Ship it.")
    lab.attaches("run,accuracy\nsmall-3,0.94\n")
    assert lab.ready == ["DEC-001"]
    assert (lab.card("DEC-001").card.text, "0.94" in lab.card("DEC-001").card.points[0]) == (
        "Ship it.",
        True,
    )

    lab.edits("DEC-001", text="Ship it now.")
    lab.attaches("run,accuracy\nsmall-3,nan\n")
    assert lab.ready == []
    assert "No longer ready" in lab.shows()
    with pytest.raises(Refused, match="withdrawn or revised"):
        lab.decides("DEC-001", "approved")

    lab.decides("RES-003", "rejected")
    assert len(lab.ready) == 1


def test_rejected_results_and_edited_criteria_make_a_ready_stale(lab):
    lab.opens(approved=False)
    lab.attaches(GOOD)
    assert lab.ready == []
    assert "classifier" not in lab.shows("RES-001")
    lab.decides("EXP-001", "approved")
    assert lab.ready == ["DEC-001"]

    lab.edits("EXP-001", criteria=("accuracy >= 95%",))
    assert lab.ready == []
    lab.decides("EXP-001", "approved")
    assert lab.ready == []
    lab.edits("EXP-001", criteria=("accuracy >= 92%",))
    lab.decides("EXP-001", "approved")
    assert lab.ready == ["DEC-002"]

    lab.decides("RES-001", "rejected")
    assert lab.ready == []
    assert "No results yet" in lab.shows()


def test_a_rejected_outcome_gives_way_to_the_next_and_is_not_offered_again(lab):
    lab.opens()
    lab.attaches(f"{GOOD}small-4,0.92,300\n")
    lab.decides("DEC-001", "rejected")
    assert "small-4" in lab.card(*lab.ready).card.text
    lab.decides("DEC-002", "rejected")
    lab.attaches(GOOD)
    assert (lab.ready, len(lab.names("decision"))) == ([], 2)
    lab.decides("DEC-002", "reopened")
    assert lab.ready == ["DEC-002"]


def test_an_outcome_can_be_approved_while_the_evidence_is_being_looked_at_again(lab):
    lab.opens()
    lab.attaches(GOOD)
    lab.run_of("RES-001").decide("RES-001", "approved", go=False)
    run = lab.run_of("DEC-001")
    run.advance("evidence_collector")
    assert run.steps["readiness_detector"] == "queued"
    lab.decides("DEC-001", "approved")
    assert (open_statuses(lab.memory()), lab.names("decision")) == ([], ["DEC-001"])


def test_a_run_counts_only_once_it_has_finished(lab):
    lab.opens()
    lab.attaches("run,status,accuracy,labelled_examples\na,FAILED,0.99,300\nb,RUNNING,0.95,300\n")
    lab.attaches("run,status,accuracy\na,FINISHED,0.99\n")
    assert lab.ready == []
    lab.attaches("run,status,accuracy\nb,FINISHED,0.95\n")
    assert lab.ready == ["DEC-001"]


def test_results_go_only_to_decisions_that_use_them_and_cross_channels_only_once_approved(lab):
    lab.opens()
    lab.opens("latency_ms < 50")
    with pytest.raises(Refused, match=r"It has rmse, and the criteria name accuracy"):
        lab.attaches('{"rmse": 3}')
    with pytest.raises(Refused, match="no open decision"):
        lab.attaches(GOOD, "C3")

    lab.attaches(GOOD, "C2")
    assert lab.names("attached results") == ["RES-001"]
    assert "small-3" not in lab.shows()
    lab.decides("RES-001", "approved")
    assert lab.ready == ["DEC-001"]

    memory = lab.memory("C2")
    (section,) = DecisionSummary(memory, ChannelActivity(lab.engine, "C2", memory)).section()
    assert [spelled(fact).split(" — ")[1] for fact in section.facts] == ["criteria met", "no results yet"]

    lab.engine.frontend.with_guests.add("C2")
    assert open_statuses(lab.memory("C2")) == []


def test_forgotten_results_no_longer_count(lab):
    lab.opens()
    lab.attaches(f"{HEADER}zeppelin,0.5,10\n")
    assert "zeppelin" in lab.shows()
    lab.run_of("RES-001").forget()
    lab.settle()
    assert b"zeppelin" not in stored(lab.engine.database)
    assert "No results yet" in lab.shows()


def test_a_decisions_run_is_named_by_its_id_and_only_its_approved_question(lab):
    def origin(channel):
        found = lab.memory(channel).entry("EXP-001").origin
        return found.id, found.title

    lab.opens(approved=False)
    assert origin("C1") == ("EXP-001", "Decision by experiment")
    lab.edits("EXP-001", text="Ship?")
    lab.decides("EXP-001", "approved")
    lab.edits("EXP-001", text="Not for other channels yet")
    assert origin("C2") == ("EXP-001", "Ship?")


def test_an_approved_outcome_stays_decided_while_it_is_edited_and_lacks_no_adr(lab):
    lab.opens()
    lab.attaches(GOOD)
    lab.edits("DEC-001", architectural=True)
    lab.decides("DEC-001", "approved")
    memory = lab.memory()
    chain = trace(memory, memory.entry("EXP-001"))
    assert [one.id for one in chain.entries] == ["EXP-001", "DEC-001"]
    assert chain.gaps(SimpleNamespace(tracker=False, repository=False)) == []

    lab.edits("DEC-001", text="Ship it.")
    assert "Decided. An edit waits" in lab.shows()
    assert "Ready to decide" not in lab.shows()
    with lab.engine.view(lab.run_of("EXP-001").id) as run:
        head = str(thread(run)["status"].message)
    assert "Closed by" in head and "Ship it." not in head
