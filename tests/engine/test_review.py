"""An approval covers what was shown, and nothing else."""

import datetime as dt
from concurrent.futures import ThreadPoolExecutor

import pytest
from pydantic import ValidationError

from agents.records import Person
from bot.engine.card_views import OFFLINE, AlreadyDecided, Outdated
from bot.engine.editable import NotSaid
from bot.engine.run import Refused
from bot.store.tables import AuditRow, RevisionRow
from evals.messages_api import HttpError, Stop
from tests.support.meeting import (
    AUDITED,
    ENCRYPTED,
    MIGRATION,
    POSTGRES,
    SPEECH,
    THEME,
    TIMELY,
    sentences,
    weighed,
)
from tests.support.runs import driving

pytestmark = pytest.mark.both_databases


def test_cards_open_only_once_their_checks_have_settled(upload):
    run = upload(go=False)
    for step in ("minutes", "requirement_extractor", "commitment_tracker", "decision_linker"):
        run.advance(step)
    for step in ("evidence_checker", "duplicate_finder", "drift_detector"):
        run.advance(step)
    assert run.card(POSTGRES).row.state == "open"
    with pytest.raises(Refused, match="checking"):
        run.decide(TIMELY, "approved")
    run.drain()
    assert run.texts("requirement") == [TIMELY, AUDITED, ENCRYPTED]


def test_the_quote_comes_from_the_transcript(upload):
    evidence = upload().card(AUDITED).record.evidence
    assert [(e.speaker, e.quote, e.start) for e in evidence] == [(*SPEECH[4], 300)]


def test_a_click_on_a_card_from_before_an_edit_is_refused(upload):
    run = upload()
    old = run.seen(TIMELY)
    run.edit(TIMELY, text="The export must finish within 6 seconds.")
    with pytest.raises(Outdated):
        run.decide(old, "approved")
    assert run.card(old.name).warnings == ("Edited since it was checked.",)


def test_a_click_on_a_card_whose_notes_have_changed_is_refused(upload):
    run = upload()
    old = run.seen(TIMELY)
    run.again("evidence_checker")
    with pytest.raises(Outdated):
        run.decide(old, "approved")


def test_editing_an_approved_record_needs_a_new_approval(upload):
    run = upload()
    run.decide(POSTGRES, "approved")
    run.edit(POSTGRES, text="Use SQLite for the queue.")
    assert run.texts("decision") == ["Use SQLite for the queue."]


def test_an_edit_that_changes_nothing_makes_no_revision(upload):
    run = upload()
    run.decide(POSTGRES, "approved")
    before = len(run.rows(RevisionRow))
    run.edit(POSTGRES, text=POSTGRES)
    assert (len(run.rows(RevisionRow)), run.card(POSTGRES).row.state) == (before, "approved")


def test_an_edit_cannot_blank_a_statement_or_touch_its_evidence(upload):
    run = upload()
    with pytest.raises(ValidationError):
        run.edit(POSTGRES, text="  ")
    run.edit(POSTGRES, text="Use Postgres.", evidence=())
    assert run.card("Use Postgres.").record.evidence


def test_of_many_clicks_at_once_one_counts_and_the_rest_learn_whose(upload):
    run = upload()
    seen = run.seen(TIMELY)

    def click(n):
        try:
            run.decide(seen, "approved" if n % 2 else "rejected", by=f"user{n}", go=False)
        except AlreadyDecided as beaten:
            return beaten.by, beaten.verdict

    with ThreadPoolExecutor(8) as pool:
        outcomes = list(pool.map(click, range(8)))
    (review,) = run.card(TIMELY).row.reviews
    assert outcomes.count(None) == 1
    assert outcomes.count((review.by, review.verdict)) == 7


def test_approve_the_rest_passes_over_warnings_and_changed_cards(upload):
    run = upload()
    cards = [run.seen(text) for text in (TIMELY, AUDITED, ENCRYPTED)]
    run.edit(AUDITED, text="Log every export.")
    assert len(run.approve_the_rest(cards)) == 2
    assert run.texts("requirement", "approved") == [TIMELY]


def test_a_failed_check_is_a_warning_until_a_retry_makes_it(upload, script):
    script.first["EvidenceReply"] = [Stop("refusal")]
    run = upload()
    assert run.card(TIMELY).warnings == ("Not checked: Evidence.",)
    assert THEME in run.texts("requirement")
    run.again("evidence_checker")
    assert run.card(TIMELY).warnings == ()
    assert run.texts("requirement", "aside") == [THEME]


def test_a_second_check_that_fails_is_a_warning_too(upload, script):
    run = upload()
    script.first["EvidenceReply"] = [Stop("refusal")]
    run.again("evidence_checker", "Too lenient")
    assert run.card(TIMELY).warnings == ("Not checked: Evidence.",)


def test_a_p0_set_by_a_person_needs_its_own_click_however_often_it_is_checked(upload):
    run = upload()
    run.edit(TIMELY, priority="P0")
    run.again("minutes")
    assert run.approve_the_rest([run.seen(TIMELY)], by="bo")
    run.edit(TIMELY, priority="P2")
    assert run.card(TIMELY).record.warnings == ()


def test_rejected_minutes_can_be_redone(upload, script):
    run = upload()
    run.decide("MIN-001", "rejected")
    script.minutes["summary"] = sentences("Better.")
    run.again("minutes", "The summary is wrong")
    assert run.texts("minutes") == ["Better."]


def test_a_failed_drafter_is_never_nothing_found_and_holds_up_no_other(upload, script):
    script.first["RequirementsReply"] = [HttpError(401)]
    run = upload()
    assert run.steps["requirement_extractor"] == "failed"
    assert (run.texts("requirement"), run.card(POSTGRES).warnings) == ([], ())
    run.again("requirement_extractor")
    assert run.card(TIMELY).card.labels == ("non-functional", "agreed", "P1")


def test_rejecting_a_check_withdraws_its_notes(upload):
    run = upload()
    run.decide(run.check("evidence_checker"), "rejected")
    assert THEME in run.texts("requirement")
    assert run.card(TIMELY).warnings == ("Not checked: Evidence.",)


def test_a_restored_draft_keeps_the_reason_as_a_warning(upload):
    run = upload()
    run.restore(run.card(THEME).row.name)
    assert run.card(THEME).row.state == "open"
    assert run.card(THEME).warnings == ("A check would set this aside: Dropped later. See the lines.",)


def test_a_draft_that_cites_no_real_line_is_set_aside(upload, script):
    script.requirements = [weighed("Exports are free.", 99, type="goal")]
    assert upload().card("Exports are free.").set_aside == "It cites no line of the transcript."


def test_redo_replaces_undecided_drafts_and_leaves_the_rest(upload, script, claude):
    run = upload()
    run.decide(TIMELY, "approved")
    run.decide(AUDITED, "rejected")
    dropped = run.seen(ENCRYPTED)
    script.requirements[2] = weighed("Exports are encrypted at rest.", 6, type="constraint")
    run.again("requirement_extractor", "Say where they are encrypted")
    assert "Say where they are encrypted" in claude.requests[4].user
    assert [run.texts("requirement", state) for state in ("approved", "rejected", "open")] == [
        [TIMELY],
        [AUDITED],
        ["Exports are encrypted at rest."],
    ]
    assert run.card("Exports are encrypted at rest.").row.name == "REQ-005"
    with pytest.raises(Refused, match="dropped when its step was redone"):
        run.decide(dropped, "approved")


def test_a_failed_redo_loses_no_card(upload, script):
    run = upload()
    script.first["RequirementsReply"] = [Stop("max_tokens", '{"requ')]
    run.again("requirement_extractor")
    assert run.texts("requirement") == [TIMELY, AUDITED, ENCRYPTED]


def test_a_missed_item_is_added_as_a_draft_with_its_quote(upload):
    run = upload()
    name = run.add("action", "Find who pays.", "who PAYS for the storage", by="bo")
    assert [evidence.line for evidence in run.card(name).record.evidence] == [11]
    assert (run.card(name).row.state, run.card(name).row.gate) == ("open", True)
    with pytest.raises(NotSaid):
        run.add("action", "Buy a boat.", "we need a boat", by="bo")
    with pytest.raises(Refused, match="already been added"):
        run.add("action", "Find who pays.", "who pays for the storage", by="bo")


def test_the_meetings_real_date_moves_deadlines_and_reopens_only_those(upload):
    run = upload()
    assert run.card(MIGRATION).record.due == dt.date(2026, 3, 6)
    run.decide(MIGRATION, "approved")
    run.decide(POSTGRES, "approved")
    run.set_date(dt.date(2026, 2, 24))
    moved = run.card(MIGRATION)
    assert (moved.record.due, moved.row.state, moved.warnings) == (dt.date(2026, 2, 27), "open", ())
    assert run.card(POSTGRES).row.state == "approved"


def test_an_owner_chosen_once_is_remembered_in_that_channel_only(upload):
    upload().edit(MIGRATION, owner=Person(name="Bo Lind", user="UBO"))
    assert upload().card(MIGRATION).record.owner.user == "UBO"
    assert upload(channel="C2").card(MIGRATION).record.owner.user is None
    upload().edit(MIGRATION, owner=Person(name="Bo Lind"))
    assert upload().card(MIGRATION).record.owner.user is None


def test_with_no_key_every_card_says_offline_and_no_model_is_called(settings, claude):
    with driving(settings.model_copy(update={"anthropic_api_key": None})) as upload:
        run = upload()
        assert run.texts("requirement")
        assert all(OFFLINE in view.warnings for view in run.cards)
        assert run.steps["evidence_checker"] == "skipped"
    assert claude.requests == []


def test_the_audit_log_says_who_did_what_and_quotes_nobody(upload):
    run = upload()
    run.decide(POSTGRES, "rejected", by="bo")
    with pytest.raises(Refused, match="Only whoever rejected"):
        run.explain(run.seen(POSTGRES), "Words in Bo's mouth")
    run.explain(run.seen(POSTGRES), "Postgres was a joke", by="bo")
    assert run.card(POSTGRES).review.reason == "Postgres was a joke"
    log = [(row.actor, row.action, row.subject) for row in run.rows(AuditRow)]
    assert ("bo", "rejected", f"DEC-001 at {run.card(POSTGRES).row.hash}") in log
    assert "Postgres" not in str(log)
