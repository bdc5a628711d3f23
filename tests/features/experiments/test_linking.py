from dataclasses import replace

import pytest

from agents.experiments.scoring import open_statuses
from tests.features.experiments.experiments import GOOD, QUESTION, Lab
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


def test_with_no_open_decision_or_no_key_no_model_is_asked(lab, asked):
    lab.opens(approved=False)
    assert lab.meets(SPEECH).steps["decision_linker"] == "idle"
    lab.decides("EXP-001", "approved")
    assert lab.meets(SPEECH, "C3").steps["decision_linker"] == "idle"
    assert Lab(replace(lab.engine, claude=None)).meets(SPEECH).steps["decision_linker"] == "declined"
    assert asked == []


def test_a_passage_is_quoted_on_its_decision_until_it_is_rejected_or_forgotten(lab, asked):
    lab.opens()
    lab.meets(SPEECH, only="decision_linker")
    assert "marzipan" not in lab.shows()
    lab.run_of("PSG-001").forget()

    meeting = lab.meets(SPEECH)
    (passage,) = open_statuses(lab.memory())[0].passages
    assert QUESTION in asked[0].user
    assert f"“{SPEECH[1][1]}” — Bo Lind" in lab.shows()
    lab.decides(passage.id, "rejected")
    assert "marzipan" not in lab.shows()
    lab.decides(passage.id, "reopened")
    lab.attaches(GOOD)

    meeting.forget()
    assert "marzipan" not in lab.shows()
    assert b"marzipan" not in stored(lab.engine.database)
    lab.settle()
    assert "small-3 meets every criterion" in lab.shows()


def test_another_channels_passage_shows_only_once_approved_and_never_to_guests(lab, asked):
    lab.opens()
    lab.meets(SPEECH, "C2")
    assert "marzipan" not in lab.shows()
    lab.decides("PSG-001", "approved")
    assert "marzipan" in lab.shows()

    lab.engine.frontend.with_guests.add("C1")
    assert open_statuses(lab.memory())[0].passages == []
    lab.attaches(GOOD)
    assert "marzipan" not in lab.shows()
