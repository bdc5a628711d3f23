"""A small repository, and model-written plans for it."""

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


def writes(path, code, old=""):
    return {"text": "Write it.", "path": path, "old": old, "code": code}


def deletes(path):
    return {"text": "Delete it.", "path": path, "deletes": True}


def runs(expect, command=f"{UNITTEST} test_total"):
    return {"text": "Run it.", "command": command, "expect": expect}


def task(**changes):
    return {
        "title": "Add the total",
        "steps": [
            writes("test_total.py", TEST_TOTAL),
            runs("fail"),
            writes("invoice.py", TOTAL),
            runs("pass"),
        ],
        "commit": "feat(invoice): add a total",
    } | changes


def document(path, text="Totals are sums.\n"):
    """A task with nothing to run."""
    return task(title="Document it", steps=[writes(path, text)], commit="docs(invoice): explain")


def plan(*tasks, **changes):
    return {
        "goal": "Invoices have a total.",
        "architecture": "One function beside count.",
        "stack": "Python and unittest.",
        "tasks": list(tasks or [task()]),
    } | changes
