"""A repository whose tests no convention can run, and model-written recipes for it."""

from tests.support.ship.plans import FILES, UNITTEST

NEEDS_A_REGION = FILES | {
    "invoice.py": f'import os\n\nREGION = os.environ["REGION"]\n\n\n{FILES["invoice.py"]}'
}


def recipe(**changes):
    given = {"setup": None, "services": None, "env": ["REGION=eu"], "checks": [UNITTEST]}
    return [("submit_recipe", given | {"reason": "The code reads REGION."} | changes)]
