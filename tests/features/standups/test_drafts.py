import datetime as dt
import time

import pytest

from agents.records import Person
from agents.records.bulletin import Span
from agents.records.minutes import Action, Closure
from bot.features.standups.drafts import draft
from bot.features.standups.slack.form import ANSWER
from bot.store.tables import AuthorRow
from tests.features.standups.standup import MONDAY, TUESDAY
from tests.support.backlog import issue, put_in_backlog
from tests.support.history import History
from tests.support.team_pulls import add_pull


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


def authors(engine, **names):
    with engine.database.write() as session:
        session.add_all(AuthorRow(repo="acme/api", login=login, name=name) for login, name in names.items())


@pytest.fixture
def ana(standup):
    frontend = standup.engine.frontend
    frontend.names["ana"] = "Ana Ruiz"
    frontend.user_named = lambda channel, name: "ana" if name == "Ana Ruiz" else None
    return standup.join("Ana")


def test_a_draft_has_all_of_ones_issues_and_pull_requests(standup, ana):
    engine, past = standup.engine, History(standup.engine.database, "C1")
    past.ticket(action(past, past.meeting(), "Make it fast."), "TASK-1")
    hers, now = {"assignee": "Ana Ruiz"}, time.time()
    put_in_backlog(
        engine,
        issue("TASK-1", "Make it fast", status="In Progress", updated_at=now, **hers),
        issue("TASK-2", "Just done", status="Done", done=True, updated_at=now, **hers),
        issue("TASK-3", "Long done", status="Done", done=True, updated_at=now - 20 * 86_400, **hers),
        issue("TASK-4", "Another's", assignee="Bo Lind"),
        *(issue(f"TASK-{n}", "More", updated_at=now - n, **hers) for n in range(10, 18)),
    )
    authors(engine, aruiz="Ana Ruíz", bo="Bo Lind")
    add_pull(engine.database, 1, author="aruiz", state="merged")
    add_pull(engine.database, 2, author="aruiz", moved_at=now - 20 * 86_400, draft=True)
    add_pull(engine.database, 3, author="aruiz", state="closed")
    add_pull(engine.database, 4, author="bo")

    drafted = draft(engine, standup.routine, ana, MONDAY)
    assert drafted["done"].splitlines() == [
        "• acme/api#1 Stream the export (merged)",
        "• TASK-2 Just done (Done)",
    ]
    assert drafted["next"].splitlines() == [
        "• acme/api#2 Stream the export (draft)",
        "• TASK-1 Make it fast (In Progress)",
        *(f"• TASK-{n} More (To Do)" for n in range(10, 16)),
        "• Also TASK-16, TASK-17",
    ]
    engine.frontend.with_guests.add("C1")
    assert draft(engine, standup.routine, ana, MONDAY) == {
        "done": "",
        "next": "• TASK-1 Speed up exports (To Do)",
    }


def test_a_draft_of_hundreds_fits_the_form(standup, ana):
    put_in_backlog(
        standup.engine, *(issue(f"TASK-{n}", "Long " * 50, assignee="Ana Ruiz") for n in range(120))
    )
    text = draft(standup.engine, standup.routine, ana, MONDAY)["next"]
    assert len(text) < ANSWER and text.count("TASK-") + int(text.split()[-2]) == 120


@pytest.mark.parametrize(
    ("project", "names", "numbers"),
    [
        ({}, {"one": "Ana Ruiz", "two": "Ana Ruiz"}, []),
        ({}, {"one": "Ana", "two": ""}, []),
        ({"github_logins": {"UANA": "Two"}}, {"one": "Ana Ruiz", "two": ""}, [2]),
        ({"github_logins": {"UBO": "one"}}, {"one": "Ana Ruiz"}, []),
        ({"accounts": {"UANA": "two"}}, {"one": "Ana Ruiz", "two": ""}, [2]),
        ({"accounts": {"UANA": "two"}, "jira": "TASK"}, {"one": "Ana Ruiz", "two": ""}, [1]),
    ],
)
def test_a_login_is_the_configured_one_or_else_certain_by_name(start_team, project, names, numbers):
    sources = {"api": {"github": "acme/api"}}
    team = start_team(projects={"app": {"channels": ["C1"], "repositories": sources, **project}})
    team.frontend.names["UANA"], team.frontend.user_named = "Ana Ruiz", lambda channel, name: "UANA"
    authors(team.engine, **names)
    for number, login in enumerate(names, 1):
        add_pull(team.engine.database, number, author=login)
    _, still_open = team.service().team_work.pulls_of("UANA", Span(0, 0))
    assert [pull.key for pull in still_open] == [f"acme/api#{number}" for number in numbers]
