import pytest

from agents.experiments.scoring import open_statuses
from tests.features.experiments.experiments import GOOD, QUESTION
from tests.support.databases import stored
from tests.support.meeting import claim

SPEECH = [("Ana Ruiz", "Morning."), ("Bo Lind", "Half of the marzipan labels came from one annotator.")]


@pytest.fixture
def asked(claude, script):
    """The linker's requests. The other agents find nothing."""
    script.requirements = []
    script.minutes |= {"decisions": [], "actions": [], "questions": []}
    requests = []

    def answer(request):
        if request.title != "PassagesReply":
            return script(request)
        requests.append(request)
        doubt = "Bo doubts the labels."
        return {
            "passages": [
                claim(doubt, 2, decision=1),
                claim(doubt, 2, decision=7),
                claim("No.", 99, decision=1),
            ]
        }

    claude.answer = answer
    return requests


def test_with_no_open_decision_or_no_key_no_model_is_asked(team, asked):
    team.opens(approved=False)
    assert team.uploads(SPEECH).steps["decision_linker"] == "idle"
    team.decide("EXP-001", "approved")
    assert team.uploads(SPEECH, channel="C3").steps["decision_linker"] == "idle"
    assert team.with_engine(claude=None).uploads(SPEECH).steps["decision_linker"] == "declined"
    assert asked == []


def test_a_passage_is_quoted_on_its_decision_until_it_is_rejected_or_forgotten(team, asked):
    team.opens()
    team.uploads(SPEECH, only="decision_linker")
    assert "marzipan" not in team.shows()
    team.run_of("PSG-001").forget()

    meeting = team.uploads(SPEECH)
    (passage,) = open_statuses(team.memory())[0].passages
    assert QUESTION in asked[0].user
    assert f"“{SPEECH[1][1]}” — Bo Lind" in team.shows()
    team.decide(passage.id, "rejected")
    assert "marzipan" not in team.shows()
    team.decide(passage.id, "reopened")
    team.attaches(GOOD)

    meeting.forget()
    assert "marzipan" not in team.shows()
    assert b"marzipan" not in stored(team.engine.database)
    team.settle()
    assert "small-3 meets every criterion" in team.shows()


def test_another_channels_passage_shows_only_once_approved_and_never_to_guests(team, asked):
    team.opens()
    team.uploads(SPEECH, channel="C2")
    assert "marzipan" not in team.shows()
    team.decide("PSG-001", "approved")
    assert "marzipan" in team.shows()

    team.frontend.with_guests.add("C1")
    assert open_statuses(team.memory())[0].passages == []
    team.attaches(GOOD)
    assert "marzipan" not in team.shows()
