"""The later meeting wins, also when a date is corrected after approval."""

import datetime as dt

import pytest

from tests.support.memory import POSTGRES, REDIS
from tests.support.runs import WEDNESDAY

KAFKA = "Use Kafka for the queue."


def move(meeting, week):
    meeting.set_date(WEDNESDAY + dt.timedelta(weeks=week))


@pytest.mark.parametrize(("moved", "week", "as_new"), [(1, -1, False), (0, 2, True)])
def test_the_record_that_now_loses_is_opened_again(team, script, moved, week, as_new):
    script.verdicts = {(REDIS, POSTGRES): "contradicts"}
    _, second = held = [team.agrees(POSTGRES), team.agrees(REDIS)]
    move(held[moved], week)
    assert (team.on_record, second.card(REDIS).row.state) == ([POSTGRES], "open")
    assert second.relations(REDIS) == [("Contradicted by", POSTGRES)]
    second.approve(REDIS, as_new=as_new)
    assert set(team.on_record) == ({POSTGRES, REDIS} if as_new else {POSTGRES})


def test_a_date_that_keeps_the_order_opens_nothing(team, script):
    script.verdicts = {(REDIS, POSTGRES): "contradicts"}
    _, second = map(team.agrees, (POSTGRES, REDIS))
    move(second, 5)
    assert (team.on_record, second.card(REDIS).row.state) == ([REDIS], "approved")


@pytest.mark.parametrize(("moved", "week", "winner"), [(0, 3, POSTGRES), (1, -1, KAFKA), (2, -1, REDIS)])
def test_of_three_only_the_latest_stands(team, script, moved, week, winner):
    script.verdicts = {(REDIS, POSTGRES): "contradicts", (KAFKA, REDIS): "contradicts"}
    held = [team.agrees(text) for text in (POSTGRES, REDIS, KAFKA)]
    move(held[moved], week)
    assert team.on_record == [winner]
