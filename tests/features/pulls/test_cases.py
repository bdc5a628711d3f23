from bot.store import review_stats
from tests.support.pulls import DOUBLE, WRONG, finding


def test_a_finding_that_outlasts_a_push_is_counted_once(shop, coder, script):
    pull = coder.opens()
    script.findings = [finding()]
    shop.polls()
    shop.runs[1].decide(WRONG, "approved")
    script.findings = [finding(line=8)]
    coder.pushes(pull, {"calc.py": f"import math\n\n{DOUBLE}"})
    shop.polls()
    shop.runs[1].decide(WRONG, "rejected")
    with shop.engine.database.read() as session:
        (version,) = review_stats.by_agent(session, ["C1", "C2"])["reviewer"]
    assert version.outcomes == {"rejected": 1} and version.prompt and version.usd
