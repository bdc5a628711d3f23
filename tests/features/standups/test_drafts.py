import datetime as dt

from agents.records import Person
from agents.records.minutes import Action, Closure
from bot.features.standups.drafts import draft
from tests.features.standups.standup import MONDAY, TUESDAY
from tests.support.history import History


def action(past, meeting, text, owner="ana", due=None, **how):
    return past.add(
        meeting, Action(text=text, owner=Person(name=owner, user=owner), due=due), "minutes", **how
    )


def test_a_draft_has_ones_own_work_and_says_what_is_finished_only_once(standup, clock):
    ana, past = standup.join("Ana"), History(standup.engine.database, "C1")
    meeting = past.meeting()
    action(past, meeting, "Write the migration.", due=dt.date(2026, 3, 6))
    action(past, meeting, "Order the cake.", owner="bo")
    past.ticket(action(past, meeting, "Make it fast."), "TASK-1", "In Progress")
    past.ticket(action(past, meeting, "Make it safe."), "TASK-2", "Done", done=True)
    booked = action(past, meeting, "Book the room.")
    past.add(
        meeting, Closure(item=booked, outcome="done", text="Booked."), "commitment_tracker", closes=booked
    )
    task = past.ship(past.ticket(past.requirement(meeting), "TASK-3"), 7)
    past.pull(task, 7, "merged")
    past.ship(past.requirement(meeting), 8)
    past.ship(past.requirement(meeting), 9, "closed")
    History(standup.engine.database, "C1", by="bo").ship(past.requirement(meeting), 10)

    drafted = draft(standup.engine, standup.routine, ana, MONDAY)
    assert drafted["done"].splitlines() == [
        "• ACT-005 Book the room. (done)",
        "• acme/api#8 Stream exports (open)",
        "• acme/api#7 Stream exports (merged)",
        "• TASK-2 Speed up exports (Done)",
    ]
    assert drafted["next"].splitlines() == [
        "• ACT-001 Write the migration. (due Fri 6 Mar 2026)",
        "• acme/api#8 Stream exports (open)",
        "• TASK-3 Speed up exports (To Do)",
        "• TASK-1 Speed up exports (In Progress)",
    ]
    standup.answer(ana, **drafted)
    clock.to("2026-03-03 09:00")
    assert draft(standup.engine, standup.routine, ana, TUESDAY) == {"done": "", "next": drafted["next"]}


def test_a_draft_has_nothing_unapproved_and_nothing_that_its_channel_may_not_see(standup):
    ana, past = standup.join("Ana"), History(standup.engine.database, "C1")
    for channel in ("C1", "C2", "C3"):
        meeting = past.meeting(channel=channel)
        past.ticket(action(past, meeting, f"Approved in {channel}."), state="open")
        action(past, meeting, f"Undecided in {channel}.", state="open")
        past.review(action(past, meeting, f"Withdrawn in {channel}."), "rejected")
    past.ship(past.requirement(past.meeting(channel="C2")), 7, channel="C2")

    assert draft(standup.engine, standup.routine, ana, MONDAY)["next"].splitlines() == [
        "• ACT-004 Approved in C2.",
        "• ACT-001 Approved in C1.",
        "• acme/api#7 Stream exports (open)",
    ]
    standup.engine.frontend.with_guests.add("C1")
    assert draft(standup.engine, standup.routine, ana, MONDAY) == {
        "done": "",
        "next": "• ACT-001 Approved in C1.",
    }
