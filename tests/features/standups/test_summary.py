import dataclasses

import pytest

from bot.engine.run import Refused
from bot.features.standups import people, turns
from bot.features.standups.routine import Routine
from bot.queries.memory import ProjectMemory
from bot.store import runs
from bot.store.tables import BlockerRow, RecordRow, ReplyRow, RevisionRow, TurnRow
from evals.messages_api import HttpError
from tests.features.standups.team import MONDAY, TUESDAY, WEDNESDAY, Team
from tests.support.slack.office import in_order


@pytest.fixture
def ana(team, clock):
    """Has answered, and the summary is out."""
    team.answer(ana := team.join("Ana"), done="Exports.", blocked="No access to staging")
    clock.to("2026-03-02 11:00")
    team.close()
    return ana


def test_there_is_no_summary_of_nobody_and_nothing_until_a_late_answer(team, clock):
    ana, bo, _ = team.join("Ana"), team.join("Bo"), team.join("Unasked")
    turns.skip(team.engine, team.routine, ana, MONDAY)
    people.set_away(team.engine, bo, WEDNESDAY)
    clock.to("2026-03-02 11:00")
    team.close()
    assert team.run() is None
    team.answer(ana, done="Exports.", blocked="n/a")
    in_order(team.summary(), "No blockers", "1 of 2 answered", "Exports.", "Away: Bo")
    assert "Unasked" not in team.summary() and "Skipped" not in team.summary()


def test_reviews_lose_no_answer_and_reject_withdraws_only_the_overview(team, ana, claude):
    team.run().decide("STU-001", "approved")
    team.answer(team.join("Bo"), next="Imports.")
    assert team.run().card("STU-001").row.state == "open"
    team.run().decide("STU-001", "rejected")
    calls = len(claude.requests)
    team.answer(team.join("Cy"), next="Billing.")
    in_order(team.summary(), "No access to staging", "Exports.", "Imports.", "Billing.", "Rejected")
    assert "overview" not in team.summary() and len(claude.requests) == calls
    team.run().decide("STU-001", "reopened")
    assert "Claude's overview: Start at the top." in team.summary()


def test_an_edit_during_a_running_step_is_shown_at_once_and_gets_a_new_overview(team, ana, script):
    def edit():
        team.answer(ana, done="Invoices.")
        return {"lead": "Ana is blocked on staging."}

    script.first["LeadReply"] = [edit]
    team.run(go=False).advance("standup")
    assert "Invoices." in team.summary(go=False)
    in_order(team.summary(), "No blockers", "Start at the top.", "Invoices.")
    assert "staging" not in team.summary() + str([row.body for row in team.run().rows(RevisionRow)])


@pytest.mark.parametrize(
    "reply", [HttpError(400), {"lead": "I am stuck on staging."}, {"lead": "Ana says “help”."}]
)
def test_a_lead_that_fails_or_speaks_for_someone_is_shown_as_a_failure(team, ana, script, reply):
    script.first["LeadReply"] = [reply]
    in_order(team.summary(), "The overview failed.", "No access to staging", "Exports.", "Retry")
    assert "stuck" not in team.summary() and "help" not in team.summary()
    team.run().again("standup")
    assert "Start at the top." in team.summary()


def test_with_no_key_the_answers_go_out_alone(team, ana, claude):
    offline = Team(dataclasses.replace(team.engine, claude=None))
    in_order(offline.summary(), "Offline", "No access to staging", "Exports.")
    assert claude.requests == []


def test_a_blocker_is_listed_once_on_each_later_day_until_it_is_cleared(team, ana, clock):
    clock.to("2026-03-03 11:00")
    team.answer(ana, TUESDAY, blocked="Still no access to staging.")
    assert team.summary(TUESDAY).count("staging") == 1
    clock.to("2026-03-04 11:00")
    team.close(WEDNESDAY)
    assert "🚧 Ana, since Mon 2 Mar 2026: No access to staging" in team.summary(WEDNESDAY)
    (blocker,) = team.run().rows(BlockerRow)
    team.answer(team.join("Bo"), WEDNESDAY, cleared=[blocker.id], done="Imports.")
    assert "🚧" in team.summary(WEDNESDAY)
    team.answer(ana, WEDNESDAY, cleared=[blocker.id], done="Deployed.")
    in_order(team.summary(WEDNESDAY), "No blockers", "Cleared by Ana")
    team.answer(ana, MONDAY, done="Exports, mostly.", blocked="No access to staging")
    clock.to("2026-03-05 11:00")
    team.close(thursday := WEDNESDAY.replace(day=5))
    assert team.run(thursday) is None


def test_a_large_team_fits_slack_and_nobody_is_dropped(team, clock):
    more = {f"more{n}": f"Question {n}?" for n in range(5)}
    team.routine = Routine(zone="UTC", questions=team.routine.questions | more)
    for n in range(60):
        team.answer(team.join(f"P{n}"), done=f"<did {n}>" + "é" * 20 * n, blocked=f"<stuck {n}>")
        team.ask(team.join(f"Quiet{n}x"))
    team.answer(team.join("Wordy"), **{key: f"<{key}>" + '"\n\x01' * 660 for key in team.routine.questions})
    clock.to("2026-03-02 11:00")
    team.close()
    words = "\n".join(pages := team.pages())
    in_order(words, *(f"<{what} {n}>" for what in ("stuck", "did") for n in range(60)))
    assert all(f"<{key}>" in words for key in team.routine.questions)
    assert all(f"Quiet{n}x" in words for n in range(60))
    assert "It goes on in the thread." in pages[0]


def test_an_answer_stays_under_the_question_that_its_form_asked(team, clock):
    turns.begin(team.engine, team.routine, ana := team.join("Ana"), MONDAY)
    team.routine = Routine(zone="UTC", questions={"done": "What did you break?"})
    clock.to("2026-03-02 11:00")
    team.answer(ana, done="Exports.", next="Imports.")
    in_order(team.summary(), "What have you done", "Exports.", "What will you do next?", "Imports.")


def test_an_empty_answer_a_skip_after_answering_and_a_stale_form_change_nothing(team, ana, clock):
    before = team.summary()
    with pytest.raises(Refused, match="at least one"):
        team.answer(ana, done=" ")
    with pytest.raises(Refused, match="already answered"):
        turns.skip(team.engine, team.routine, ana, MONDAY)
    clock.to("2026-03-12 11:00")
    with pytest.raises(Refused, match="over a week old"):
        team.answer(ana, done="Rewritten.")
    assert team.summary() == before


def test_answers_reach_no_other_channel(team, ana, script):
    team.run().decide("STU-001", "approved")
    script.first["LeadReply"] = [{"lead": "Bo is on payroll."}]
    team.answer(team.join("Bo"), done="Payroll.")
    seen = " ".join(str(e.record.card()) for e in ProjectMemory(team.engine, "C2").of_run(team.run().id))
    other = Team(team.engine, "C2")
    other.answer(other.join("Ana"), done="Invoices.")
    for words in ("staging", "ayroll", "Exports"):
        assert words not in seen + other.summary()


def test_forgetting_a_summary_erases_its_answers(team, ana):
    run = team.run()
    run.forget()
    run.drain()
    assert run.rows(TurnRow) == [] and "Exports" not in str([row.body for row in run.rows(RevisionRow)])


def stored(run):
    return str([row.body for table in (RecordRow, RevisionRow, ReplyRow) for row in run.rows(table)])


@pytest.mark.parametrize("words", ["Same as yesterday", "Still blocked", "Still no access to staging"])
def test_a_blocker_said_again_is_listed_that_day_though_cleared_on_an_earlier_one(team, ana, clock, words):
    clock.to("2026-03-03 09:00")
    team.answer(ana, TUESDAY, blocked=words)
    (blocker,) = team.run().rows(BlockerRow)
    turns.set_cleared(team.engine, blocker, "Bo", seen_on=MONDAY)
    clock.to("2026-03-03 11:00")
    team.close(TUESDAY)
    in_order(team.summary(TUESDAY), "No access to staging", "Cleared by Bo")


@pytest.mark.parametrize(("words", "count"), [("Same as yesterday", 0), ("Still blocked", 1)])
def test_the_same_as_no_blocker_is_none(team, words, count):
    team.answer(ana := team.join("Ana"), blocked="None")
    team.answer(ana, TUESDAY, blocked=words)
    assert len(turns.blockers_of(team.engine, ana, before=WEDNESDAY)) == count


def test_a_blocker_said_again_outlasts_its_first_mention(team, ana, clock):
    clock.to("2026-03-03 11:00")
    team.answer(ana, TUESDAY, blocked="Still no access to staging")
    team.answer(ana, MONDAY, done="Exports.")
    assert "staging" not in team.summary()
    assert "🚧 Ana: Still no access to staging" in team.summary(TUESDAY)


def test_a_stand_up_that_everyone_has_left_posts_nothing(team, ana, clock):
    people.leave(team.engine, team.channel, ana.user)
    clock.to("2026-03-03 11:00")
    team.close(TUESDAY)
    assert team.run(TUESDAY) is None


def test_an_overview_goes_with_the_words_that_it_was_written_from(team, ana, script):
    script.first["LeadReply"] = [{"lead": "Ana is blocked on staging."}]
    team.run().decide("STU-001", "approved")
    team.answer(ana, done="Invoices.")
    assert "staging" not in stored(team.run())


def test_forgetting_a_summary_by_its_id_takes_its_blockers_out_of_later_ones(team, ana, clock, script):
    monday = team.run()
    script.first["LeadReply"] = [{"lead": "Ana is blocked on staging."}]
    clock.to("2026-03-03 11:00")
    team.answer(ana, TUESDAY, done="Imports.", blocked="CI is red")
    assert "staging" in team.summary(TUESDAY)
    with team.engine.database.read() as session:
        assert runs.of_subject(session, "C1", "STU-001").id == monday.id
        assert runs.of_subject(session, "C2", "STU-001") is None
    monday.forget()
    assert "staging" not in team.summary(TUESDAY) + stored(monday)
    assert [row.text for row in monday.rows(BlockerRow)] == ["CI is red"]
