"""A small repository, plans for it, and a model that follows a script. All are model-written."""

from contextlib import contextmanager

from evals.messages_api import Calls
from tests.features.ship.ship_run import shipyard
from tests.support import repos

UNITTEST = "python3 -m unittest"
FILES = {
    ".gitignore": "__pycache__/\n",
    "invoice.py": "def count(prices):\n    return len(prices)\n",
    "test_count.py": (
        "import unittest\n\nimport invoice\n\n\nclass Count(unittest.TestCase):\n"
        "    def test_count(self):\n        self.assertEqual(invoice.count([2, 3]), 2)\n"
    ),
}
TOTAL = "\n\ndef total(prices):\n    return sum(prices)\n"
TEST_TOTAL = (
    "import unittest\n\nimport invoice\n\n\nclass Total(unittest.TestCase):\n"
    "    def test_total(self):\n        self.assertEqual(invoice.total([2, 3]), 5)\n"
)
CLEAR = {"understood": "Invoices get a total.", "question": ""}


def writes(path, code, text="Write it."):
    return {"text": text, "path": path, "code": code, "command": "", "expect": "nothing to run", "output": ""}


def runs(expect, command=f"{UNITTEST} test_total", output="Ran 1 test"):
    return {"text": "Run it.", "code": "", "command": command, "expect": expect, "output": output}


def files(**changes):
    return [{"path": path, "change": change} for change, paths in changes.items() for path in paths]


def task(**changes):
    return {
        "title": "Add the total",
        "files": files(create=["test_total.py"], modify=["invoice.py"]),
        "steps": [
            writes("test_total.py", TEST_TOTAL),
            runs("fail"),
            writes("invoice.py", TOTAL),
            runs("pass"),
        ],
        "commit": "feat(invoice): add a total",
    } | changes


def document(path, change="create", text="Totals are sums.\n"):
    """A task with nothing to run."""
    steps = [writes(path, "" if change == "delete" else text)]
    return task(
        title="Document it", files=files(**{change: [path]}), steps=steps, commit="docs(invoice): explain"
    )


def plan(*tasks, **changes):
    return {
        "questions": [],
        "goal": "Invoices have a total.",
        "architecture": "One function beside count.",
        "stack": "Python and unittest.",
        "tasks": list(tasks or [task()]),
    } | changes


class Coordinator:
    """Each agent's replies, in order. A turn of a tool loop is a list of calls."""

    def __init__(self):
        self.replies = {
            "clarifier": [],
            "planner": [],
            "implementer": [],
            "reviewer": [],
            "test_reviewer": [],
        }
        self.requests = {agent: [] for agent in self.replies}

    def will(self, agent, *replies):
        self.replies[agent] += replies

    def __call__(self, request):
        owners = {"submit_plan": "planner", "finish": "implementer", "submit_review": "reviewer"}
        owners["submit_test_review"] = "test_reviewer"
        agent = next((owners[name] for name in request.tools if name in owners), "clarifier")
        self.requests[agent].append(request)
        reply = self.replies[agent].pop(0) if self.replies[agent] else self._usual(agent)
        return Calls(*reply) if isinstance(reply, list) else reply

    def results(self, agent):
        return [result for request in self.requests[agent] for result in request.results]

    def refusals(self, agent):
        return [result.text for result in self.results(agent) if result.is_error]

    def _usual(self, agent):
        return {
            "clarifier": CLEAR,
            "planner": [("submit_plan", plan())],
            "implementer": [("stop", {"cause": "The script has run out."})],
            "reviewer": [("submit_review", {"findings": [], "summary": "It is sound."})],
            "test_reviewer": [("submit_test_review", {"findings": [], "summary": "The tests reach it."})],
        }[agent]


@contextmanager
def crewed(settings, claude, folder, extra=None, checks=(UNITTEST,), **config):
    """Gives `ship` and the crew."""
    claude.answer = coordinator = Coordinator()
    repos.make_repo(folder, FILES | (extra or {}))
    with shipyard(settings, folder, {"checks": checks}, **config) as ship:
        yield ship, coordinator
