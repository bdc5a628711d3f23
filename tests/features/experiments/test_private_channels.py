"""Results from a private channel, and a decision that is another's."""

from bot.engine import privacy
from tests.features.experiments.experiments import GOOD, HEADER
from tests.privacy.channels import drawn


def test_its_results_stop_counting_elsewhere_and_new_ones_are_not_shown_there(lab):
    lab.opens()
    lab.attaches(GOOD, "C2")
    lab.attaches(f"{HEADER}airship,0.5,1\n", "C2")
    assert "has it count in that decision" in drawn(lab.run_of("RES-002"))
    lab.decides("RES-001", "approved")
    assert lab.ready == ["DEC-001"]

    lab.engine.frontend.is_private = lambda channel, afresh: channel == "C2"
    privacy.refresh(lab.engine)
    lab.attaches(f"{HEADER}zeppelin,0.99,999\n", "C2")
    for text in (drawn(lab.run_of(name)) for name in ("RES-002", "RES-003")):
        assert "leaves it here" in text and "it count" not in text
    lab.decides("RES-003", "approved")
    assert (lab.ready, "zeppelin" in lab.shows(), "No results yet" in lab.shows()) == ([], False, True)
