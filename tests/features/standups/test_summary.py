import dataclasses

import pytest

from bot.engine.run import Refused
from bot.features.standups import people, turns
from bot.features.standups.routine import Routine
from bot.queries.memory import ProjectMemory
from bot.store import runs
from bot.store.tables import BlockerRow, RecordRow, ReplyRow, RevisionRow, TurnRow
from evals.messages_api import HttpError
from tests.features.standups.standup import MONDAY, TUESDAY, WEDNESDAY, ChannelStandup
from tests.support.slack.driver import in_order


@pytest.fixture
def ana(standup, clock):
    """Has answered, and the summary is out."""
    standup.answer(ana := standup.join("Ana"), done="Exports.", blocked="No access to staging")
    clock.to("2026-03-02 11:00")
    standup.close()
    return ana


def test_there_is_no_summary_of_nobody_and_nothing_until_a_late_answer(standup, clock):
    ana, bo, _ = standup.join("Ana"), standup.join("Bo"), standup.join("Unasked")
    turns.skip(standup.engine, standup.routine, ana, MONDAY)
    people.set_away(standup.engine, bo, WEDNESDAY)
    clock.to("2026-03-02 11:00")
    standup.close()
    assert standup.run() is None
    standup.answer(ana, done="Exports.", blocked="n/a")
    in_order(standup.summary(), "No blockers", "1 of 2 answered", "Exports.", "Away: Bo")
    assert "Unasked" not in standup.summary() and "Skipped" not in standup.summary()


def test_reviews_lose_no_answer_and_reject_withdraws_only_the_overview(standup, ana, claude):
    standup.run().decide("STU-001", "approved")
    standup.answer(standup.join("Bo"), next="Imports.")
    assert standup.run().card("STU-001").row.state == "open"
    standup.run().decide("STU-001", "rejected")
    calls = len(claude.requests)
    standup.answer(standup.join("Cy"), next="Billing.")
    in_order(standup.summary(), "No access to staging", "Exports.", "Imports.", "Billing.", "Rejected")
    assert "overview" not in standup.summary() and len(claude.requests) == calls
    standup.run().decide("STU-001", "reopened")
    assert "Claude's overview: Start at the top." in standup.summary()


def test_an_edit_during_a_running_step_is_shown_at_once_and_gets_a_new_overview(standup, ana, script):
    def edit():
        standup.answer(ana, done="Invoices.")
        return {"lead": "Ana is blocked on staging."}

    script.first["LeadReply"] = [edit]
    standup.run(go=False).advance("standup")
    assert "Invoices." in standup.summary(go=False)
    in_order(standup.summary(), "No blockers", "Start at the top.", "Invoices.")
    assert "staging" not in standup.summary() + str([row.body for row in standup.run().rows(RevisionRow)])


@pytest.mark.parametrize(
    "reply", [HttpError(400), {"lead": "I am stuck on staging."}, {"lead": "Ana says “help”."}]
)
def test_a_lead_that_fails_or_speaks_for_someone_is_shown_as_a_failure(standup, ana, script, reply):
    script.first["LeadReply"] = [reply]
    in_order(standup.summary(), "The overview failed.", "No access to staging", "Exports.", "Retry")
    assert "stuck" not in standup.summary() and "help" not in standup.summary()
    standup.run().again("standup")
    assert "Start at the top." in standup.summary()


def test_with_no_key_the_answers_go_out_alone(standup, ana, claude):
    offline = ChannelStandup(dataclasses.replace(standup.engine, claude=None))
    in_order(offline.summary(), "Offline", "No access to staging", "Exports.")
    assert claude.requests == []


def test_a_blocker_is_listed_once_on_each_later_day_until_it_is_cleared(standup, ana, clock):
    clock.to("2026-03-03 11:00")
    standup.answer(ana, TUESDAY, blocked="Still no access to staging.")
    assert standup.summary(TUESDAY).count("staging") == 1
    clock.to("2026-03-04 11:00")
    standup.close(WEDNESDAY)
    assert "🚧 Ana, since Mon 2 Mar 2026: No access to staging" in standup.summary(WEDNESDAY)
    (blocker,) = standup.run().rows(BlockerRow)
    standup.answer(standup.join("Bo"), WEDNESDAY, cleared=[blocker.id], done="Imports.")
    assert "🚧" in standup.summary(WEDNESDAY)
    standup.answer(ana, WEDNESDAY, cleared=[blocker.id], done="Deployed.")
    in_order(standup.summary(WEDNESDAY), "No blockers", "Cleared by Ana")
    standup.answer(ana, MONDAY, done="Exports, mostly.", blocked="No access to staging")
    clock.to("2026-03-05 11:00")
    standup.close(thursday := WEDNESDAY.replace(day=5))
    assert standup.run(thursday) is None


def test_a_large_team_fits_slack_and_nobody_is_dropped(standup, clock):
    more = {f"more{n}": f"Question {n}?" for n in range(5)}
    standup.routine = Routine(zone="UTC", questions=standup.routine.questions | more)
    for n in range(60):
        standup.answer(standup.join(f"P{n}"), done=f"<did {n}>" + "é" * 20 * n, blocked=f"<stuck {n}>")
        standup.ask(standup.join(f"Quiet{n}x"))
    standup.answer(
        standup.join("Wordy"), **{key: f"<{key}>" + '"\n\x01' * 660 for key in standup.routine.questions}
    )
    clock.to("2026-03-02 11:00")
    standup.close()
    words = "\n".join(pages := standup.pages())
    in_order(words, *(f"<{what} {n}>" for what in ("stuck", "did") for n in range(60)))
    assert all(f"<{key}>" in words for key in standup.routine.questions)
    assert all(f"Quiet{n}x" in words for n in range(60))
    assert "It goes on in the thread." in pages[0]


def test_an_answer_stays_under_the_question_that_its_form_asked(standup, clock):
    turns.begin(standup.engine, standup.routine, ana := standup.join("Ana"), MONDAY)
    standup.routine = Routine(zone="UTC", questions={"done": "What did you break?"})
    clock.to("2026-03-02 11:00")
    standup.answer(ana, done="Exports.", next="Imports.")
    in_order(standup.summary(), "What have you done", "Exports.", "What will you do next?", "Imports.")


def test_an_empty_answer_a_skip_after_answering_and_a_stale_form_change_nothing(standup, ana, clock):
    before = standup.summary()
    with pytest.raises(Refused, match="at least one"):
        standup.answer(ana, done=" ")
    with pytest.raises(Refused, match="already answered"):
        turns.skip(standup.engine, standup.routine, ana, MONDAY)
    clock.to("2026-03-12 11:00")
    with pytest.raises(Refused, match="over a week old"):
        standup.answer(ana, done="Rewritten.")
    assert standup.summary() == before


def test_answers_reach_no_other_channel(standup, ana, script):
    standup.run().decide("STU-001", "approved")
    script.first["LeadReply"] = [{"lead": "Bo is on payroll."}]
    standup.answer(standup.join("Bo"), done="Payroll.")
    seen = " ".join(
        str(e.record.card()) for e in ProjectMemory(standup.engine, "C2").of_run(standup.run().id)
    )
    other = ChannelStandup(standup.engine, "C2")
    other.answer(other.join("Ana"), done="Invoices.")
    for words in ("staging", "ayroll", "Exports"):
        assert words not in seen + other.summary()


def test_forgetting_a_summary_erases_its_answers(standup, ana):
    run = standup.run()
    run.forget()
    run.drain()
    assert run.rows(TurnRow) == [] and "Exports" not in str([row.body for row in run.rows(RevisionRow)])


def stored(run):
    return str([row.body for table in (RecordRow, RevisionRow, ReplyRow) for row in run.rows(table)])


@pytest.mark.parametrize("words", ["Same as yesterday", "Still blocked", "Still no access to staging"])
def test_a_blocker_said_again_is_listed_that_day_though_cleared_on_an_earlier_one(standup, ana, clock, words):
    clock.to("2026-03-03 09:00")
    standup.answer(ana, TUESDAY, blocked=words)
    (blocker,) = standup.run().rows(BlockerRow)
    turns.set_cleared(standup.engine, blocker, "Bo", seen_on=MONDAY)
    clock.to("2026-03-03 11:00")
    standup.close(TUESDAY)
    in_order(standup.summary(TUESDAY), "No access to staging", "Cleared by Bo")


@pytest.mark.parametrize(("words", "count"), [("Same as yesterday", 0), ("Still blocked", 1)])
def test_the_same_as_no_blocker_is_none(standup, words, count):
    standup.answer(ana := standup.join("Ana"), blocked="None")
    standup.answer(ana, TUESDAY, blocked=words)
    assert len(turns.blockers_of(standup.engine, ana, before=WEDNESDAY)) == count


def test_a_blocker_said_again_outlasts_its_first_mention(standup, ana, clock):
    clock.to("2026-03-03 11:00")
    standup.answer(ana, TUESDAY, blocked="Still no access to staging")
    standup.answer(ana, MONDAY, done="Exports.")
    assert "staging" not in standup.summary()
    assert "🚧 Ana: Still no access to staging" in standup.summary(TUESDAY)


def test_a_stand_up_that_everyone_has_left_posts_nothing(standup, ana, clock):
    people.leave(standup.engine, standup.channel, ana.user)
    clock.to("2026-03-03 11:00")
    standup.close(TUESDAY)
    assert standup.run(TUESDAY) is None


def test_an_overview_goes_with_the_words_that_it_was_written_from(standup, ana, script):
    script.first["LeadReply"] = [{"lead": "Ana is blocked on staging."}]
    standup.run().decide("STU-001", "approved")
    standup.answer(ana, done="Invoices.")
    assert "staging" not in stored(standup.run())


def test_forgetting_a_summary_by_its_id_takes_its_blockers_out_of_later_ones(standup, ana, clock, script):
    monday = standup.run()
    script.first["LeadReply"] = [{"lead": "Ana is blocked on staging."}]
    clock.to("2026-03-03 11:00")
    standup.answer(ana, TUESDAY, done="Imports.", blocked="CI is red")
    assert "staging" in standup.summary(TUESDAY)
    with standup.engine.database.read() as session:
        assert runs.of_subject(session, "C1", "STU-001").id == monday.id
        assert runs.of_subject(session, "C2", "STU-001") is None
    monday.forget()
    assert "staging" not in standup.summary(TUESDAY) + stored(monday)
    assert [row.text for row in monday.rows(BlockerRow)] == ["CI is red"]
