"""Results from a private channel, and a decision that is another's."""

from bot.engine import privacy
from tests.features.experiments.experiments import GOOD, HEADER


def test_its_results_stop_counting_elsewhere_and_new_ones_are_not_shown_there(team):
    team.opens()
    team.attaches(GOOD, "C2")
    team.attaches(f"{HEADER}airship,0.5,1\n", "C2")
    assert "has it count in that decision" in team.run_of("RES-002").drawn
    team.decide("RES-001", "approved")
    assert team.ready == ["DEC-001"]

    team.frontend.is_private = lambda channel, afresh: channel == "C2"
    privacy.refresh(team.engine)
    team.attaches(f"{HEADER}zeppelin,0.99,999\n", "C2")
    for text in (team.run_of(name).drawn for name in ("RES-002", "RES-003")):
        assert "leaves it here" in text and "it count" not in text
    team.decide("RES-003", "approved")
    assert (team.ready, "zeppelin" in team.shows(), "No results yet" in team.shows()) == ([], False, True)
