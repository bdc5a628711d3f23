from itertools import count

import pytest

from agents.records.transcript import Line, Transcript
from bot.features.bugs import runs
from bot.store.tables import RunRow
from tests.support.meeting import triage
from tests.support.runs import Driver


@pytest.fixture
def engine_with(start_team):
    def engine_with(project=(), site=None, hub=None, **changes):
        projects = {"app": {"channels": ["C1", "C2"], **dict(project)}}
        return start_team(projects=projects, site=site, hub=hub, **changes).engine

    return engine_with


@pytest.fixture
def report(script):
    numbers = count()

    def report(engine, words="Exports lose a row.", about=None, **reply):
        script.first["TriageReply"] = [triage(**reply)]
        line = Line(n=1, speaker="Bo", start=None, end=None, text=f"{words} ({next(numbers)})")
        row = RunRow(channel="C1", thread="1.0", started_by="ana")
        transcript = Transcript(format="slack", lines=(line,))
        return Driver(engine, runs.start_triage(engine, row, transcript, [1], about and about.id))

    return report
