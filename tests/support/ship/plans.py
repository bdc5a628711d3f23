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
