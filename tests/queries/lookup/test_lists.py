"""Lists and counts: what each status and filter means, and that totals are exact."""

import datetime as dt

import pytest

from agents.interfaces.lookup import GetRecord, ListRecords, WaitingForMe
from agents.records import Person
from agents.records.minutes import Action, Closure, Question
from agents.records.requirement import Priority
from agents.tools import Misuse
from bot.cli.terminal import service_for
from bot.service import project_service
from bot.store.tables import RecordRow

pytestmark = pytest.mark.both_databases

ANA, SAM = Person(name="Ana", user="ana"), Person(name="Sam Lee", user="U1")


@pytest.fixture
def listed(engine):
    def listed(channel="C1", size=100, **filters):
        return service_for(engine, channel, "ana").lookup.list_records(ListRecords(**filters), size)

    return listed


@pytest.fixture
def ids(listed):
    return lambda **filters: sorted(one.id for one in listed(**filters).records)


def action(past, meeting, owner=ANA, due=None, **how):
    return past.add(meeting, Action(text="Load-test it.", owner=owner, due=due), "minutes", **how)


def change(past, name, **columns):
    with past.database.write() as session:
        session.query(RecordRow).filter_by(name=name).update(columns)
    return name


def test_each_record_has_one_status_and_no_draft_has_an_approver(past, listed, ids):
    meeting = past.meeting()
    old, same, back = (past.requirement(meeting) for _ in range(3))
    new = past.requirement(meeting, supersedes=old)
    past.review(back, "rejected")
    closed, ticketed = action(past, meeting), action(past, meeting)
    past.add(meeting, Closure(item=closed, outcome="done", text="Done."), "minutes", closes=closed)
    expected = {
        "in force": [same, new],
        "superseded": [old],
        "repeat": [past.requirement(meeting, repeats=same)],
        "withdrawn": [back],
        "rejected": [past.decision(meeting, state="rejected")],
        "waiting": [past.decision(meeting, state="open")],
        "only said": [change(past, past.decision(meeting, state="open"), weight="minor")],
        "skipped": [change(past, past.decision(meeting, state="open"), weight="minor", weighed_by="ana")],
        "open": [action(past, meeting), past.ticket(new, "TASK-1")],
        "done": [closed, ticketed, past.ticket(ticketed, "TASK-2", "Done", done=True)],
        "dropped": [past.ticket(same, "TASK-3", "not planned")],
    }
    everything = listed(status="any").records
    assert {one.id: one.status for one in everything} == {
        name: status for status, names in expected.items() for name in names
    }
    for status, names in expected.items():
        assert ids(status=status) == sorted(names), status
    assert ids() == sorted(name for one in ("in force", "open", "done", "waiting") for name in expected[one])
    unapproved = {"withdrawn", "rejected", "waiting", "only said", "skipped"}
    for one in everything:
        assert (one.status in unapproved) == (one.approved_by is None) == ("not approved" in one.marks)
    assert ids(status="approved") == sorted(one.id for one in everything if one.approved_by)


def test_open_takes_in_undecided_actions_and_questions_and_still_calls_them_waiting(past, listed, ids):
    meeting = past.meeting()
    undecided = [action(past, meeting, state="open"), past.add(meeting, Question(text="Who?"), "m", "open")]
    minor = change(past, action(past, meeting, state="open"), weight="minor")
    assert {one.id: one.status for one in listed(status="open").records} == dict.fromkeys(
        undecided, "waiting"
    )
    assert ids(status="open", owner="me") == [undecided[0], minor]
    assert ids(status="open", channel="C2") == []


def test_a_requirement_stays_in_force_when_its_ticket_is_done_but_is_not_open(past, ids):
    meeting = past.meeting()
    built, unbuilt = past.requirement(meeting), past.requirement(meeting)
    past.ticket(built, "TASK-1", "Done", done=True)
    assert ids(kind="requirement", status="in force") == [built, unbuilt]
    assert ids(kind="requirement", status="open") == [unbuilt]
    assert ids(kind="requirement", status="done") == [built]


def test_a_pull_request_is_listed_once_however_many_rounds_it_had(past, listed):
    task = past.ship(past.requirement(past.meeting()), 7)
    past.pull(task, 7, "merged")
    past.ship("REQ-001", 8, "closed")
    assert [(one.key, one.status) for one in listed(kind="pull request").records] == [("acme/api#7", "done")]
    assert [one.key for one in listed(status="dropped").records] == ["acme/api#8"]


def test_a_priority_is_the_one_that_was_approved_until_an_edit_is(past, listed, ids):
    meeting = past.meeting()
    urgent, other = past.requirement(meeting), past.requirement(meeting)

    def rank(name, level):
        note = past.add(meeting, Priority(about=past.on(name)[0], level=level), "priority_classifier", "open")
        change(past, note, state="given")

    rank(urgent, "P0")
    rank(other, "P2")
    past.edit(other, "Exports finish at once.")
    rank(other, "P0")
    assert ids(priority="P0") == [urgent]
    (shown,) = listed(priority="P2").records
    assert (shown.text, shown.marks) == ("Exports finish in a minute.", ("an edit awaits approval",))
    past.review(other, "approved")
    assert ids(priority="P0") == [urgent, other]
    assert listed(priority="P1").total == 0


def test_dates_are_inclusive_and_overdue_goes_by_today(past, listed, ids):
    today, first, second = dt.datetime.now().astimezone().date(), past.meeting(day=4), past.meeting(day=11)
    late = action(past, first, due=today - dt.timedelta(1))
    undated, now = action(past, second), action(past, second, due=today)
    assert [one.id for one in listed(kind="action", status="open").records] == [late, now, undated]
    assert [(one.id, one.marks) for one in listed(status="overdue").records] == [(late, ("overdue",))]
    assert ids(due=f"..{today}") == [late, now]
    assert ids(due=str(today)) == ids(due=f"{today}..") == [now]
    assert ids(held="2026-03-05..2026-03-11") == [undated, now]
    for wrong in ("Friday", "2026-03-11..2026-03-04"):
        with pytest.raises(Misuse, match=wrong):
            listed(held=wrong)


def test_a_meeting_goes_by_its_id_its_title_or_last(past, listed, ids):
    latest, earlier = past.meeting("Billing sync", day=11), past.meeting("Export sync", day=4)
    billing, export = past.decision(latest), past.decision(earlier)
    past.meeting("Layoffs sync", channel="C2", day=12)
    assert ids(meeting="last") == ids(meeting="billing") == [billing]
    assert ids(meeting="mtg 2") == [export]
    assert [one.text for one in listed(kind="meeting").records] == ["Billing sync", "Export sync"]
    with pytest.raises(Misuse, match="fits 2 meetings"):
        listed(meeting="sync")
    with pytest.raises(Misuse, match="no meeting"):
        listed(meeting="layoffs")


def test_a_name_that_fits_two_people_is_said_to(past, listed, ids):
    meeting = past.meeting()
    lees, spoken = action(past, meeting, SAM), action(past, meeting, Person(name="Sam"))
    nobodys = action(past, meeting, None)
    action(past, past.meeting(channel="C2"), Person(name="Sam Hidden"), state="open")
    assert ids(owner="sam") == [lees, spoken]
    assert ids(owner="nobody") == [nobodys]
    assert listed(owner="Zed").total == 0
    ortizs = action(past, meeting, Person(name="Sam Ortíz"))
    with pytest.raises(Misuse, match=r"fits 2 people: Sam Lee \(U1\), Sam Ortíz\."):
        listed(owner="Sam")
    assert ids(owner="Sam Lee") == ids(owner="<@U1>") == [lees]
    assert ids(owner="ortiz") == [ortizs]


@pytest.mark.parametrize("asked", [{"kind": "ticket", "owner": "me"}, {"kind": "action", "priority": "P0"}])
def test_a_filter_that_the_kind_cannot_meet_is_refused_and_not_answered_with_none(listed, asked):
    with pytest.raises(Misuse, match="Only "):
        listed(**asked)


def test_pages_cover_the_total_once_and_the_title_says_what_was_listed(engine, past, listed):
    meeting = past.meeting()
    names = [action(past, meeting, SAM, dt.date(2026, 3, 9)) for _ in range(5)]
    asked = {"status": "open", "owner": "Sam", "due": "..2026-03-13"}
    pages = [listed(size=2, page=page, **asked) for page in (1, 2, 3)]
    assert [one.id for page in pages for one in page.records] == names
    assert {(page.total, page.pages, page.title) for page in pages} == {
        (5, 3, "Open actions of Sam Lee due up to Fri 13 Mar 2026")
    }
    assert [one.id for one in service_for(engine, "C1").lookup.every_record(ListRecords(**asked))] == names
    with pytest.raises(Misuse, match="pages 1 to 3"):
        listed(size=2, page=4)


def test_what_waits_for_me_is_my_open_actions_and_the_cards_that_i_can_decide_on(engine, past):
    engine.frontend.link = "https://slack.example/{run}"
    meeting = past.meeting()
    mine, card = action(past, meeting), change(past, past.decision(meeting, state="open"), waits_since=1.0)
    action(past, meeting, SAM)
    change(past, past.decision(past.meeting(channel="C2"), state="open"), waits_since=1.0)
    waiting = service_for(engine, "C1", "ana").lookup.waiting_for_me(WaitingForMe())
    assert [one.id for one in waiting.actions.records] == [mine]
    (run,) = waiting.to_decide
    assert ([one.id for one in run.records], run.meeting.url, waiting.total) == (
        [card],
        "https://slack.example/1",
        1,
    )
    assert service_for(engine, None, "ana").lookup.waiting_for_me(WaitingForMe()).total == 2


def test_whoever_has_the_data_folder_is_not_told_that_nothing_is_theirs(engine, past):
    action(past, past.meeting())
    lookup = project_service(engine, "app").lookup
    with pytest.raises(Misuse, match="who you are"):
        lookup.list_records(ListRecords(owner="me"))
    with pytest.raises(Misuse, match="who you are"):
        lookup.waiting_for_me(WaitingForMe())
    assert lookup.list_records(ListRecords(owner="Ana")).total == 1


def test_another_channel_gets_only_the_approvals_of_a_records_history(engine, past):
    name = past.requirement(past.meeting(), "First words.", state="open")
    past.edit(name, "Second words.")
    past.review(name, "approved")
    past.edit(name, "Third words.")
    own, other = (service_for(engine, one).lookup.get_record(GetRecord(id="req 1")) for one in ("C1", "C2"))
    assert [(one.what, one.words.split()[:1]) for one in own.history] == [
        ("drafted", ["First"]),
        ("edited", ["Second"]),
        ("approved", []),
        ("edited", ["Third"]),
    ]
    assert [(one.what, one.by.name) for one in other.history] == [("approved", "Ana")]
    assert own.record.text == other.record.text == "Second words."
    assert "Third" not in other.model_dump_json()
