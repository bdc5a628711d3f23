import datetime as dt
from pathlib import Path
from typing import get_args

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from agents.records.minutes import Action
from agents.text.dates import WEEKDAYS
from agents.text.deadline_form import Deadline, Start, Unit, Weekday, Which
from agents.text.deadline_phrases import deadline_in
from agents.text.deadlines import deadline

WEDNESDAY = dt.date(2026, 10, 14)
FRIDAY = Deadline(start="weekday", weekday="friday")
PHRASES = yaml.safe_load((Path(__file__).parent / "data" / "deadlines.yaml").read_text("utf-8"))
DAYS = st.dates(dt.date(2000, 1, 1), dt.date(2099, 1, 1))


@pytest.mark.parametrize("held", PHRASES, ids=str)
def test_each_phrase_gives_its_day_or_none(held):
    wrong = {}
    for words, meant in PHRASES[held].items():
        day, form = (meant[0], Deadline(**meant[1])) if isinstance(meant, list) else (meant, None)
        if (found := deadline(str(words), held, form)) != day:
            wrong[words] = found
    assert wrong == {}


@pytest.mark.parametrize(
    ("words", "form"),
    [
        ("by Thursday", FRIDAY),
        ("by Friday", Deadline(start="unclear")),
        ("next Friday", FRIDAY),
        ("when we meet next Friday", FRIDAY),
        ("in time for next Friday", FRIDAY),
        ("in time for Thursday", FRIDAY),
        ("Friday or so", FRIDAY),
        ("Friday, unless the build breaks", FRIDAY),
        ("by next week", Deadline(start="end of week", which="next")),
        ("by 11/12", Deadline(start="date", month=11, day=12)),
        ("bis 3.11.", Deadline(start="date", month=3, day=11)),
        ("bis 20. November", Deadline(start="date", month=12, day=20)),
        ("du 20 au 22 octobre", Deadline(start="date", month=10, day=22)),
        ("le 12 octobre", Deadline(start="date", month=10, day=12, year=2027)),
        ("en 3 días", Deadline(start="today", count=2)),
        ("bis Freitag", Deadline(start="weekday", weekday="friday", day=23)),
        ("by March twenty twenty-seven", Deadline(start="date", month=3, day=20, year=2027)),
        ("by November", Deadline(start="end of month", month=11)),
        ("mid November", Deadline(start="date", month=11, day=15)),
        ("early next week", Deadline(start="end of week", which="next")),
        ("in a week and a half", Deadline(start="today", count=1, unit="weeks")),
        ("in a couple of days", Deadline(start="today", count=2)),
        ("the week of January 11", Deadline(start="date", month=1, day=11)),
        ("Thursday week", Deadline(start="weekday", weekday="thursday")),
        ("nächste Woche", Deadline(start="today", which="next week")),
        ("Ende nächster Woche", Deadline(start="end of month", which="next week")),
        ("来月の20日", Deadline(start="date", day=20, which="next")),
        ("明年11月10号", Deadline(start="date", month=11, day=10, which="next")),
    ],
)
def test_a_models_form_that_the_words_do_not_bear_out_gives_no_date(words, form):
    assert deadline(words, WEDNESDAY, form) is None


@given(
    DAYS,
    st.builds(
        Deadline,
        start=st.sampled_from(get_args(Start)),
        which=st.sampled_from(get_args(Which)),
        weekday=st.sampled_from(get_args(Weekday)),
        unit=st.sampled_from(get_args(Unit)),
        **dict.fromkeys(("day", "month", "year", "count"), st.just(0) | st.integers(-40, 40) | st.integers()),
    ),
)
def test_no_form_raises_or_gives_a_day_that_has_passed(held, form):
    assert (form.resolve(held) or held) >= held


@given(DAYS, st.sampled_from(WEEKDAYS))
def test_by_a_weekday_is_the_next_such_day_unless_it_is_said_on_one(held, weekday):
    coming = {WEEKDAYS[(day := held + dt.timedelta(n)).weekday()]: day for n in range(1, 7)}
    assert deadline(f"by {weekday}", held) == coming.get(weekday)


@pytest.mark.parametrize(
    ("rest", "words", "dated"),
    [
        ("the October report by Friday.", "by Friday", True),
        ("PR 12 by Friday, and tell Bo.", "by Friday", True),
        ("it to Bo two weeks from today.", "two weeks from today", True),
        ("it a week before November 10 so Bo has it.", "a week before November 10", True),
        ("it by the end of the quarter.", "by the end of the quarter", True),
        ("it at the end of next week.", "at the end of next week", True),
        ("it COB Friday.", "COB Friday", True),
        ("it first thing Monday.", "first thing Monday", True),
        ("it by Friday, Bo?", "by Friday", True),
        ("a note about the outage by Friday.", "by Friday", True),
        ("a note about it on Monday.", "on Monday", True),
        ("it to you on Monday.", "on Monday", True),
        ("it in a week and a half.", "in a week and a half", False),
        ("it by October 20 to 22.", "by October 20 to 22", False),
        ("it by Friday, next sprint.", "by Friday, next sprint", False),
        ("it by Friday, no, scratch that.", "by Friday, no, scratch that", False),
        ("it by Friday, pending legal.", "by Friday, pending legal", False),
        ("it half a week from now.", None, False),
        ("it, and Bo is out until Friday.", None, False),
        ("the certificate expiring in two weeks.", None, False),
        ("it starting next week.", None, False),
        ("it if it ships by Friday.", None, False),
        ("it when Bo is back on Monday.", None, False),
        ("the certificate that expires on October 30.", None, False),
        ("the token to expire in 30 days.", None, False),
        ("a note about the outage on Monday.", None, False),
        ("the figures from the end of the month.", None, False),
        ("it by Friday or Monday.", "by Friday or Monday", False),
        ("it by Friday, if legal signs.", "by Friday, if legal signs", False),
        ("it on Friday the week of the launch.", "on Friday the week of the launch", False),
        ("it by next week.", "by next week", False),
        ("it a day or two before Friday.", None, False),
        ("it, but not before Friday.", None, False),
        ("the notes from today.", None, False),
        ("the agenda for tomorrow.", None, False),
        ("a note on the bug that we found on Monday.", None, False),
        ("the PR Bo opened today.", None, False),
        ("the Friday report.", None, False),
        ("today's notes.", None, False),
    ],
)
def test_plain_rules_never_take_part_of_a_phrase_for_the_deadline(rest, words, dated):
    found = deadline_in(rest)
    assert (found, bool(found and deadline(found, WEDNESDAY))) == (words, dated)


@pytest.mark.parametrize("said", [{"due_said": "by Friday"}, {"due_said": "bis Freitag", "due_form": FRIDAY}])
def test_correcting_the_meetings_date_moves_a_deadline_unless_a_person_has_set_it(said):
    action = Action(text="Do it.", **said).dated(WEDNESDAY)
    earlier, chosen = dt.date(2026, 10, 5), dt.date(2026, 12, 1)
    assert action.edited({"text": "Do it well."}).dated(earlier).due == dt.date(2026, 10, 9)
    assert action.edited({"due": chosen}).dated(earlier) == Action(text="Do it.", due=chosen)
