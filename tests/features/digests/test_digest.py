import datetime as dt

import pytest

from agents.records import Cite, Person
from agents.records.minutes import Action
from bot.slack import blocks as b
from bot.slack.parts import STATUS
from evals.messages_api import HttpError
from tests.support.bulletins import ROUTES, digest_text, run_job, said
from tests.support.databases import stored
from tests.support.history import History, configured
from tests.support.memory import EMAIL, LOGS, LOGS_AGAIN, LOGS_LONGER, MIGRATE, POSTGRES, REDIS
from tests.support.team_pulls import add_pull, link
from tests.support.threads import thread

BO = Person(name="Bo", user="bo")


def drawn(run):
    with run.view() as rows:
        return {name: part.message for name, part in thread(rows).items()}


def test_what_waits_comes_first_and_every_fact_links_to_its_record(team, clock):
    meeting = team.meets(POSTGRES, LOGS, EMAIL, MIGRATE)
    meeting.edit(MIGRATE, owner=BO, due=dt.date(2026, 3, 3))
    meeting.approve(POSTGRES, LOGS, MIGRATE)
    past = History(team.engine.database, "C1")
    past.ship(past.ticket("REQ-001", "TASK-4", "In Progress"), 7)
    clock.to("2026-03-03 09:30")
    run = run_job(team, "digest", "daily")
    assert said(run).splitlines() == [
        "Start at the top.",
        *("Waiting:", "- MTG-001 Sync: 1 card waiting on Ana for 26 hours", ""),
        *("Decisions:", f"- DEC-001: {POSTGRES}", ""),
        *("Requirements:", f"- REQ-001: {LOGS}", ""),
        *("Tickets:", "- TASK-4 (In Progress): Speed up exports", ""),
        *("Pull requests:", "- acme/api#7 (opened): Stream exports", ""),
        *("Actions due:", f"- ACT-001: {MIGRATE} — Bo, due today", ""),
        *("Spend:", "- $0.01 since Tue 24 Feb 2026"),
    ]
    facts = [fact for section in run.cards[0].record.sections[:-1] for fact in section.facts]
    assert all(isinstance(fact[0], Cite) and fact[0].url.startswith("https://") for fact in facts)
    assert list(drawn(run)) == [STATUS]


def test_news_is_told_once_and_then_there_is_silence_and_no_call(team, clock):
    team.agrees(LOGS)
    clock.to("2026-03-02 09:00")
    assert LOGS in digest_text(team)
    clock.to("2026-03-03 09:00")
    run = run_job(team, "digest", "daily")
    assert (said(run), drawn(run), len(team.asked("LeadReply"))) == (None, {}, 1)
    assert digest_text(team, by="ana").startswith("Nothing waits, and nothing has changed since Mon 2 Mar")


def test_monday_covers_the_weekend_and_neither_a_weekly_nor_an_asked_digest_takes_from_it(team, clock):
    clock.to("2026-03-06 09:00")
    assert digest_text(team) is None
    clock.to("2026-03-06 15:00")
    team.agrees(LOGS)
    assert LOGS in digest_text(team, "weekly") and LOGS in digest_text(team, by="ana")
    clock.to("2026-03-09 09:00")
    assert LOGS in digest_text(team)


def test_a_change_is_called_what_it_is_and_a_repeat_or_a_slip_is_no_change(team, clock):
    first = team.agrees(LOGS, EMAIL, POSTGRES, "Exports are zipped.")
    digest_text(team)
    team.claude.answer.verdicts = {(REDIS, POSTGRES): "contradicts", (LOGS_AGAIN, LOGS): "repeats"}
    team.agrees(REDIS, LOGS_AGAIN, "Fonts are large.").decide("Fonts are large.", "rejected")
    first.edit(EMAIL, text="Invoices are sent by post.")
    first.approve("REQ-002").decide("REQ-003", "rejected")
    facts = [line for line in digest_text(team).splitlines() if line.startswith(("- REQ", "- DEC"))]
    assert facts == [
        f"- DEC-002 (replaces DEC-001): {REDIS}",
        "- REQ-002 (revised): Invoices are sent by post.",
        "- REQ-003 (withdrawn): Exports are zipped.",
    ]


def test_another_channel_hears_only_what_is_approved_and_another_project_nothing(team):
    meeting = team.meets(LOGS, EMAIL, POSTGRES).approve(LOGS)
    meeting.decide(POSTGRES, "rejected")
    meeting.edit(LOGS, text=LOGS_LONGER)
    other = digest_text(team, channel="C2")
    assert LOGS in other
    heard = other + team.asked("LeadReply")[-1].user
    assert [words for words in (EMAIL, POSTGRES, LOGS_LONGER, "Waiting", "MTG") if words in heard] == []
    assert digest_text(team, channel="C3") is None


@pytest.mark.parametrize("lead", ["REQ-009 needs a look.", "Logs are kept for 70 days."])
def test_a_lead_that_strays_from_the_facts_is_left_out(team, lead):
    team.agrees(LOGS)
    team.claude.answer.first["LeadReply"] = [{"lead": lead}]
    text = digest_text(team)
    assert (lead in text, "left out" in text, LOGS in text) == (False, True, True)


def test_a_failed_lead_is_shown_with_retry_and_holds_up_no_fact(team):
    team.agrees(LOGS)
    team.claude.answer.first["LeadReply"] = [HttpError(401)]
    run = run_job(team, "digest", "daily")
    message = str(drawn(run)[STATUS].blocks)
    assert all(words in message for words in ("The lead failed", "Retry", LOGS))
    assert "Offline" not in message
    run.again("digest")
    assert said(run).startswith("Start at the top.")


def test_forgetting_a_meeting_reaches_the_digests_that_named_it(team):
    meeting = team.meets(LOGS, EMAIL).approve(LOGS)
    team.claude.answer.first["LeadReply"] = [{"lead": "The walrus meeting waits."}]
    run = run_job(team, "digest", "daily")
    meeting.forget()
    assert ("Sync" in said(run), LOGS in said(run)) == (False, True)
    meeting.decide(LOGS, "rejected")
    left = stored(team.engine.database)
    assert [words for words in (b"walrus", b"Sync", LOGS.encode()) if words in left] == []


def test_a_busy_day_fits_in_one_message_and_the_rest_can_be_read(team):
    past = History(team.engine.database, "C1")
    meeting = past.meeting()
    for n in range(35):
        past.decision(meeting, f"Decision {n}. " + "決" * 900)
        past.ticket(past.requirement(meeting, f"Need {n}. " + '"' * 900), f"TASK-{n}")
    run = run_job(team, "digest", "daily")
    assert b.size(drawn(run)[STATUS].blocks) < 12_500
    assert all(len(one.facts) + one.more == 35 for one in run.cards[0].card.sections[:3])
    assert "Need 29." in run.cards[0].record.document()


def test_approving_a_digest_shows_it_to_no_other_channel(team):
    team.meets(LOGS)
    run_job(team, "digest", "daily").decide("DIG-001", "approved")
    seen = [bool(team.memory(channel).entry("DIG-001")) for channel in ("C1", "C2")]
    assert seen == [True, False]


def test_the_news_of_a_digest_that_failed_is_in_the_next(team, clock):
    team.agrees(LOGS)
    failed = run_job(team, "digest", "daily", go=False)
    with team.engine.change(failed.id) as run:
        run.steps()[0].state = "failed"
    clock.to("2026-03-03 09:00")
    assert LOGS in digest_text(team)


def test_todays_actions_come_first_old_ones_make_no_digest_and_only_their_channel_notifies(team, clock):
    past = History(team.engine.database, "C1")
    meeting = past.meeting()
    for day in (*range(1, 10), 10):
        past.add(meeting, Action(text=f"Job {day}.", owner=BO, due=dt.date(2026, 3, day)), "minutes")
    clock.to("2026-03-10 09:00")
    own, other = (
        run_job(team, "digest", "daily", channel).cards[0].card.sections[0] for channel in ("C1", "C2")
    )
    assert (own.facts[0][1], BO in own.facts[0], BO in other.facts[0]) == (": Job 10.", True, False)
    clock.to("2026-03-24 09:00")
    assert "Long overdue:\n- 9 actions, by over 14 days" in digest_text(team)
    clock.to("2026-03-25 09:00")
    assert digest_text(team) is None


def test_forgetting_reaches_a_wording_that_was_edited_out(team):
    meeting = team.agrees(LOGS)
    run = run_job(team, "digest", "daily")
    meeting.edit(LOGS, text=EMAIL)
    meeting.approve(EMAIL).forget()
    assert LOGS not in said(run)


def test_a_persons_pull_request_is_news_if_it_is_for_something_on_record(start_team, clock):
    team = start_team(ROUTES, configured("C1", "C2").projects, anthropic_api_key=None)
    past = History(database := team.engine.database, "C1")
    link(past, past.requirement(past.meeting()), "TASK-240")
    draft = past.requirement(past.meeting(), "Undecided.", state="open")
    add_pull(database, 12, "TASK-240", state="merged")
    add_pull(database, 13, "TASK-9", draft)
    clock.to("2026-03-03 08:00")
    text = digest_text(team)
    assert "Pull requests:\n- acme/api#12 (merged): Stream the export — bo, for TASK-240" in text
    assert "TASK-240 (linked to REQ-001, To Do)" in text and "#13" not in text
    clock.to("2026-03-04 08:00")
    assert digest_text(team) is None
    add_pull(database, 14, "TASK-240")
    team.frontend.with_guests.add("C1")
    clock.to("2026-03-05 08:00")
    assert digest_text(team) is None
