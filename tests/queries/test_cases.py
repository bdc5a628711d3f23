import datetime as dt

import pytest

from agents.prompting.template import Prompt
from bot.engine.card_views import Outdated
from bot.features.actions.done import mark_done
from bot.queries.cases import ProjectCases
from bot.settings import Config
from bot.store import review_stats
from bot.store.tables import CaseRow
from tests.support.databases import stored
from tests.support.meeting import (
    AUDITED,
    ENCRYPTED,
    MIGRATION,
    POSTGRES,
    SPEECH,
    SUMMARY,
    THEME,
    TIMELY,
    claim,
    sentences,
)
from tests.support.runs import driving

EXTRACTOR = "requirement_extractor"


def cases(run, agent=None, channel="C1"):
    return ProjectCases(run.engine, channel).latest(50, agent)


def counts(run, agent=EXTRACTOR):
    with run.engine.database.read() as session:
        return dict(review_stats.by_agent(session, ["C1"])[agent][0].outcomes)


def test_each_word_on_a_draft_is_kept_and_only_the_last_is_counted(upload):
    run = upload()
    assert run.rows(CaseRow) == []
    assert run.approve_the_rest([run.seen(TIMELY), run.seen(ENCRYPTED)])
    outdated = run.seen(AUDITED)
    run.edit(AUDITED, text="Exports are logged.")
    run.edit("Exports are logged.", text="All exports are logged.")
    run.decide("All exports are logged.", "approved")
    with pytest.raises(Outdated):
        run.decide(outdated, "approved")
    edited, untouched = cases(run)
    assert (edited.outcome, edited.drafted.text, edited.kept.text) == (
        "edited",
        AUDITED,
        "All exports are logged.",
    )
    assert (untouched.outcome, untouched.agent, untouched.meeting) == ("approved", EXTRACTOR, "MTG-001")
    assert untouched.prompt == Prompt.load("requirements", EXTRACTOR).hash
    assert counts(run) == {"approved": 1, "edited": 1}

    run.decide(TIMELY, "rejected")
    run.explain(run.seen(TIMELY), "Never agreed.")
    withdrawn, _ = cases(run)
    assert (withdrawn.outcome, withdrawn.kept, withdrawn.reason) == ("rejected", None, "Never agreed.")
    assert counts(run) == {"rejected": 1, "edited": 1}
    run.decide(TIMELY, "reopened")
    assert counts(run) == {"edited": 1} and len(cases(run)) == 1
    outcomes = ["approved", "edited", "edited", "edited", "rejected", "reopened"]
    assert [row.outcome for row in run.rows(CaseRow)] == outcomes


def test_misses_checks_and_redone_drafts_go_to_the_step_that_is_answerable(upload, script):
    run = upload()
    added = run.add("requirement", "Storage is paid for.", "")
    run.decide(added, "approved")
    (missed,) = cases(run)
    assert (missed.agent, missed.outcome, missed.drafted) == (EXTRACTOR, "added", None)
    run.decide(added, "rejected")
    assert cases(run) == []

    run.restore(run.card(THEME).row.name)
    run.decide(THEME, "approved")
    assert {c.agent: c.outcome for c in cases(run)} == {EXTRACTOR: "approved", "evidence_checker": "restored"}
    run.decide(THEME, "rejected")
    assert {c.agent: c.outcome for c in cases(run)} == {EXTRACTOR: "rejected"}

    run.decide(run.check("priority_classifier"), "rejected")
    (check,) = cases(run, "priority_classifier")
    assert check.prompt == Prompt.load("requirements", "priority_classifier").hash

    run.decide(SUMMARY, "rejected")
    script.minutes["summary"] = sentences("Exports were settled.")
    run.again("minutes")
    run.decide("Exports were settled.", "approved")
    assert counts(run, "minutes") == {"approved": 1, "rejected": 1}


def test_a_corrected_date_and_pressing_done_are_no_word_on_the_agent(upload):
    run = upload()
    run.decide(MIGRATION, "approved")
    run.set_date(dt.date(2026, 2, 2))
    run.decide(MIGRATION, "approved")
    with run.view() as view:
        ref = view.saved(view.records[run.card(MIGRATION).row.name]).ref
    mark_done(run.service(), run.row, ref)
    (case,) = cases(run)
    assert case.outcome == "approved" and case.drafted == case.kept

    run.edit(MIGRATION, text="Write it.")
    run.set_date(dt.date(2026, 1, 5))
    (case,) = cases(run)
    assert case.drafted.due == case.kept.due == dt.date(2026, 1, 9)


def test_a_case_is_seen_in_its_project_alone(settings):
    config = Config(projects={"app": {"channels": ["C1", "C2"]}})
    with driving(settings.model_copy(update={"config": config})) as upload:
        run = upload()
        run.decide(TIMELY, "rejected")
        seen = {channel: [case.own for case in cases(run, channel=channel)] for channel in ("C1", "C2", "C3")}
        assert seen == {"C1": [True], "C2": [False], "C3": []}
        assert ProjectCases(run.engine, "C2").corrections(9) == []


def test_forgetting_erases_the_words_of_its_cases_and_of_those_that_quote_it(upload, script):
    first = upload()
    first.edit(AUDITED, text="Log the zeppelin.")
    first.decide(TIMELY, "rejected")
    first.explain(first.seen(TIMELY), "A zeppelin reason.")
    first.decide(POSTGRES, "approved")
    first.decide(MIGRATION, "approved")
    script.first["ClosuresReply"] = [{"settled": [claim("Bo wrote it.", 1, item=1)], "discussed": []}]
    second = upload(speech=[("Bo Lind", "I wrote it."), *SPEECH[1:]])
    (closure,) = [view.row.name for view in second.cards if view.record.mentions and view.row.step_id]
    second.decide(closure, "rejected")
    second.explain(second.seen(closure), "Not the zeppelin one.")
    second.decide(ENCRYPTED, "rejected")
    before = counts(first)

    first.forget()
    assert counts(first) == before
    assert [case.drafted.text for case in cases(second)] == [ENCRYPTED]
    first.decide(POSTGRES, "rejected")
    assert [row.record for row in first.rows(CaseRow) if row.drafted or row.kept or row.reason] == [
        second.card(ENCRYPTED).row.name
    ]
    assert b"zeppelin reason" not in stored(first.engine.database)


def test_wrong_counts_against_an_agent_and_skip_does_not(upload):
    run = upload()
    run.weigh(TIMELY, "minor")
    run.decide(AUDITED, "rejected")
    assert [(case.drafted.text, case.outcome) for case in cases(run)] == [(AUDITED, "rejected")]
    assert counts(run) == {"rejected": 1}
