"""What is searched of a record, and what a model reads of it."""

from dataclasses import replace

from agents.interfaces.search import searchable_text
from agents.records.concerns import Concern, OtherMention, Worry
from agents.records.experiments import OpenDecision, Passage
from bot.routes import ROUTING
from bot.store.tables import RecordRow
from tests.support.questions import AnswerScript, ask, find
from tests.support.runs import WEDNESDAY


def test_records_are_found_with_their_sections_and_without_other_runs_words(start_team, claude, script):
    claude.answer = AnswerScript(script)
    team = start_team(replace(ROUTING, writes={}))
    run = team.uploads()
    said = run.card("REQ-001").record.evidence[0].model_copy(update={"quote": "A zeppelin."})
    echo = OtherMention(meeting="MTG-001", held=WEDNESDAY, said=said)
    for record in (
        OpenDecision(text="Which model?", criteria=("accuracy >= 0.93",)),
        Passage(text="The labels are doubted.", decision="EXP-001", question="A zeppelin?"),
        Concern(worries=(Worry(text="Nobody meets users.", said=None),), echoes=(echo,)),
    ):
        with run.engine.change(run.id) as rows:
            row = rows.add(record, RecordRow(leg_id=rows.first_leg.id, state="checking", offline=False))
        run.decide(row.name, "approved")
    found = {one.id: searchable_text(one) for one in find(team, "Accuracy, labels and users?").records}
    assert "0.93" in found["EXP-001"]
    assert found["PSG-001"] == "The labels are doubted. · Bears on: EXP-001"
    assert found["CON-001"] == "Nobody meets users. · raised in 2 meetings"
    asked = ask(team, "What of CON-001 and PSG-001?", ("Nobody meets users.", "CON-001", "PSG-001"))
    assert "zeppelin" not in team.asked("answer")[0].user + asked.answer.as_text()
