from bot.store import review_stats
from tests.features.pulls.pull_requests import DOUBLE, WRONG, finding, poll, review_runs


def test_a_finding_that_outlasts_a_push_is_counted_once(team, coder, script):
    pull = coder.opens()
    script.findings = [finding()]
    poll(team)
    review_runs(team)[1].decide(WRONG, "approved")
    script.findings = [finding(line=8)]
    coder.pushes(pull, {"calc.py": f"import math\n\n{DOUBLE}"})
    poll(team)
    review_runs(team)[1].decide(WRONG, "rejected")
    with team.engine.database.read() as session:
        (version,) = review_stats.by_agent(session, ["C1", "C2"])["reviewer"]
    assert version.outcomes == {"rejected": 1} and version.prompt and version.usd
