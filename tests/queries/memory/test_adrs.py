"""An ADR replaces another only for as long as its decision does."""

from dataclasses import replace

import pytest

from agents.architecture.adr_writer import adr_writer
from agents.records.minutes import Decision
from bot.routing import Approved
from tests.support.memory import MEETINGS_ONLY, POSTGRES, REDIS


@pytest.fixture
def team(team_with):
    team = team_with()
    routes = {**MEETINGS_ONLY.routes, Approved(Decision): [adr_writer]}
    team.engine = replace(team.engine, routing=replace(MEETINGS_ONLY, routes=routes))
    return team


def decides(team, text):
    meeting = team.meets(text)
    meeting.edit(text, architectural=True)
    meeting.decide(text, "approved")
    return meeting


def first_adr_is_current(team):
    return team.memory().entry("ARC-001").current


def test_an_adr_comes_back_when_its_reversal_is_withdrawn_or_stands_apart(team, script):
    script.verdicts = {(REDIS, POSTGRES): "contradicts"}
    decides(team, POSTGRES).approve("ARC-001")
    second = decides(team, REDIS).approve("ARC-002")
    for as_new in (False, True):
        assert not first_adr_is_current(team)
        second.decide("DEC-002", "rejected")
        assert first_adr_is_current(team)
        second.decide("DEC-002", "reopened")
        second.approve("DEC-002", as_new=as_new)
    assert first_adr_is_current(team)


def test_the_adr_of_a_repeat_supersedes_that_of_the_withdrawn_decision(team, script):
    again = "Use Postgres for the queue, as before."
    script.verdicts = {(again, POSTGRES): "repeats"}
    first = decides(team, POSTGRES).approve("ARC-001")
    second = decides(team, again)
    first.decide("DEC-001", "rejected")
    second.drain()
    second.approve("ARC-002")
    assert not first_adr_is_current(team)
