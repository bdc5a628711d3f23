"""The earlier key actions that a meeting passed over."""

import datetime as dt

import pytest

from agents.coaching.commitment_tracker import MOST_NAMED
from agents.text.record_ids import is_named
from bot.queries.unmentioned import unmentioned_actions
from bot.store.tables import RecordRow, RunRow
from tests.support.memory import LOGS, MIGRATE, WHO_PAYS
from tests.support.runs import WEDNESDAY

GUIDE = "Write the guide."
MIGRATED = "So, the migration is merged."
WEATHER = "So, it is raining."


def named(meeting):
    with meeting.view() as run:
        return [f"{'✓ ' * one.done}{one.text}" for one in unmentioned_actions(run).first]


def test_only_the_channels_open_key_actions_are_named_and_the_latest_first(team, script):
    minor, undecided = "Write a note.", "Write a poem."
    script.minor = {minor}
    team.meets(MIGRATE, minor, undecided, WHO_PAYS, LOGS).approve(MIGRATE, minor, WHO_PAYS, LOGS)
    team.agrees(GUIDE)
    team.agrees("Write the other team's plan.", channel="C2")
    meeting = team.meets(WEATHER)
    assert named(meeting) == [GUIDE, MIGRATE]
    assert not meeting.only("unmentioned").row.gate


@pytest.mark.parametrize(
    "line", [MIGRATED, "So, I'm half way with the schema.", "Write that migration.", "So, what about act 1?"]
)
def test_an_action_that_was_closed_discussed_repeated_or_named_is_left_out(team, script, line):
    script.settles, script.discusses = {MIGRATE: MIGRATED}, {MIGRATE: "So, I'm half way with the schema."}
    script.verdicts = {("Write that migration.", MIGRATE): "repeats"}
    team.agrees(MIGRATE, GUIDE)
    assert named(team.meets(line)) == [GUIDE]


def test_later_meetings_only_tick_an_action_off(team, script):
    script.settles = {MIGRATE: MIGRATED}
    team.agrees(MIGRATE)
    meeting = team.meets(WEATHER)
    team.agrees(GUIDE)
    assert named(meeting) == [MIGRATE]
    version = meeting.rows(RunRow)[1].version
    team.meets(MIGRATED).approve("CLS-001")
    assert named(meeting) == [f"✓ {MIGRATE}"] and meeting.rows(RunRow)[1].version > version


def test_a_later_meetings_action_is_not_named_whatever_the_order_of_uploads(team):
    team.agrees(GUIDE, week=3)
    first = team.agrees(MIGRATE, week=0)
    meeting = team.meets(WEATHER, week=1)
    assert (named(first), named(meeting)) == ([], [MIGRATE])
    meeting.set_date(WEDNESDAY - dt.timedelta(7))
    assert named(meeting) == []


def test_a_withdrawn_action_goes_and_its_words_go_with_its_meeting(team):
    first = team.agrees(MIGRATE, GUIDE)
    meeting = team.meets(WEATHER)
    team.reject("ACT-001")
    first.forget()
    assert named(meeting) == [GUIDE]
    assert MIGRATE not in str([row.body for row in meeting.rows(RecordRow)])


def test_a_backlog_is_counted_and_not_stored(team):
    team.agrees(*(f"Write chapter {n}." for n in range(MOST_NAMED + 2)))
    with team.meets(WEATHER).view() as run:
        actions = unmentioned_actions(run)
    assert (len(actions.first), actions.total) == (MOST_NAMED, MOST_NAMED + 2)


def test_an_action_of_months_ago_is_only_counted(team):
    team.agrees(MIGRATE, week=-20)
    team.agrees(GUIDE, week=0)
    with team.meets(WEATHER, week=1).view() as run:
        actions = unmentioned_actions(run)
    assert ([one.text for one in actions.first], actions.total) == ([GUIDE], 2)


@pytest.mark.parametrize(
    ("key", "text", "expected"),
    [
        ("ACT-004", "How is ACT-4 going?", True),
        ("ACT-004", "ACT-040 and contract 4", False),
        ("TASK-12", "task 12 is stuck.", True),
        ("acme/api#7", "That is issue #7.", True),
        ("acme/api#7", "We have 7 issues.", False),
    ],
)
def test_an_id_or_key_is_found_as_people_say_it(key, text, expected):
    assert is_named(key, text) is expected
