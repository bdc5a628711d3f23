"""Checks a checkout's agents, prompts and routing table against our conventions. It imports them to do so."""

import sys
from pathlib import Path

from evals.conventions.checkout import Checkout, Violation

__all__ = ["Violation", "check"]


def check(root: Path) -> list[Violation]:
    """Return the violations, in order of file and line. A process can check only one checkout."""
    sys.path.insert(0, str(root := root.resolve()))
    checkout = Checkout(root)
    # Whatever a broken file defines would be reported as missing, so nothing else is checked.
    if broken := checkout.parse() or checkout.import_agents():
        return sorted(set(broken))

    # These import `agents` and `bot`, which must be the checkout's own and must not be broken.
    from evals.conventions import agent_rules, prompt_rules, route_rules

    table = route_rules.read_table(checkout)
    agents = agent_rules.find_agents(checkout, table.agent_classes)
    found = [*table.violations, *agent_rules.check(checkout, agents)]
    if agents and table.routes:
        found += route_rules.check(checkout, table, agents)
        found += prompt_rules.check(checkout, agents)
    return sorted(set(found))
