"""The index of documents, and the answers that cite it."""

import pytest
from sqlalchemy import select

from agents.knowledge.answerer import NOT_ALL_SEARCHED
from bot.store.tables import DocumentRow, ParagraphRow
from tests.features.documents.team_documents import (
    ADR,
    KEPT,
    OLD,
    REDIS,
    SPEC,
    WEEK,
    indexed,
    meet,
    supersede,
)
from tests.features.documents.test_checking import TOKEN
from tests.support.meeting import POSTGRES
from tests.support.publishing import poll_merges
from tests.support.questions import ask, find

HOW_LONG = "How long do we retain exports?"
ON_RETENTION, ON_QUEUE = f"{SPEC}, line 5", f"ADR-0003 in {OLD}, line 9"


@pytest.fixture(autouse=True)
def similarity_model(model_folder):
    """These tests search by meaning."""


def found(team, question, channel="C1"):
    return [best.text for best, *_ in find(team, question, channel).excerpts]


def test_an_answer_cites_the_file_and_line_and_code_checks_it(team_with, hub):
    team = indexed(team_with(hub))
    run = ask(team, HOW_LONG, ("For 30 days.", ON_RETENTION), ("For 45 days.", ON_RETENTION))
    assert run.section("Answer") == [f"From the team's documents: For 30 days. — {SPEC}, line 5"]
    assert run.sources == [f"{SPEC}, line 5 (requirements document): “- {KEPT}”"]
    assert run.answer.warnings == ("Left out 1 statement that the sources did not bear out.",)
    assert f"/{SPEC}?plain=1#L5" in run.drawn


def test_what_a_record_has_overruled_is_labelled_and_followed_by_that_record(team):
    meet(indexed(team), POSTGRES, requirements=[WEEK])
    supersede(team)
    team.approve("REQ-001")
    stale = "From a document that is out of date: "
    run = ask(team, "What does ADR-3 say?", ("Redis.", ON_QUEUE))
    assert run.section("Answer") == [f"{stale}Redis. — {OLD}, line 9 (superseded by DEC-001)"]
    assert POSTGRES in run.section("Since then")[0]
    run = ask(team, HOW_LONG, ("For 30 days.", ON_RETENTION))
    assert run.section("Answer")[0].startswith(stale)
    assert WEEK in run.section("Since then")[0]


def test_with_no_key_the_closest_paragraphs_are_shown(team_with):
    run = ask(indexed(team_with(anthropic_api_key=None)), "Where does the job queue run?")
    assert run.section("In documents")[0] == f"{OLD}, line 9 (ADR): “{REDIS}”"


def test_a_quoted_phrase_comes_first(team):
    assert found(indexed(team), f'{HOW_LONG} "only its"')[0] == "- Only its owner can download it."


def test_before_the_first_poll_an_answer_does_not_say_that_there_is_none(team):
    assert ask(team, HOW_LONG).answer.lead == NOT_ALL_SEARCHED


def test_guests_and_other_projects_find_nothing(team):
    indexed(team).frontend.with_guests.add("C2")
    assert f"- {KEPT}" in found(team, HOW_LONG)
    assert found(team, f"{HOW_LONG} ADR-0003", "C2") == found(team, HOW_LONG, "C9") == []


@pytest.mark.both_databases
def test_the_index_follows_the_default_branch_and_the_configuration(team_with, repository):
    team = indexed(team_with())
    before = team.select(select(DocumentRow.id).filter_by(path=OLD))
    repository.push({SPEC: f"# Exports\n\nThey are retained for a year. The token is {TOKEN}\n"})
    repository.push({"docs/product/idea.md": "Exports are retained for ever."}, "idea", start="trunk")
    (retained,) = [text for text in found(indexed(team), HOW_LONG) if "Redis" not in text][:1]
    assert retained.startswith("They are retained for a year.") and TOKEN not in retained
    assert team.select(select(DocumentRow.id).filter_by(path=OLD)) == before
    repository.push({OLD: None, "docs/adr/0003-jobs.md": ADR})
    assert sorted(indexed(team).select(select(DocumentRow.path))) == ["docs/adr/0003-jobs.md", SPEC]
    team = indexed(team_with(patterns=[]))
    assert sorted(team.select(select(ParagraphRow.text))) == ["Accepted", REDIS]


def test_a_poll_that_runs_out_of_time_leaves_the_rest_for_the_next(team, monkeypatch):
    monkeypatch.setattr("bot.features.documents.indexing.FILES", 1)
    monkeypatch.setattr("bot.features.documents.indexing.POLL_SECONDS", 0)
    assert indexed(team).select(select(DocumentRow.path)) == [OLD]
    assert find(team, HOW_LONG).behind
    assert not find(indexed(indexed(team)), HOW_LONG).behind


def test_the_index_keeps_no_words_of_a_meeting(team_with, repository):
    team = team_with(patterns=["docs"])
    meet(team, POSTGRES, requirements=[WEEK], architectural=True)
    team.approve("REQ-001", "DEC-001", "ARC-001")
    repository.merge(*repository.branches)
    poll_merges(team)
    words = " ".join(indexed(team).select(select(ParagraphRow.text)))
    assert KEPT in words and "Postgres" not in words and WEEK not in words
