"""Model-written scripts that add `double` to each sample repository, and a way to follow a `/ship`."""

from dataclasses import dataclass

from bot.settings import Config
from tests.support import repos
from tests.support.ship import plans
from tests.support.slack.driver import Thread


@dataclass(frozen=True)
class Job:
    files: dict
    test: tuple[str, str]
    code: tuple[str, str]
    command: str

    def plan(self, goal="Numbers can be doubled.", more=(), **changes):
        """Return the planner's turn. `more` are further steps, which come before the test passes."""
        steps = [
            plans.writes(*self.test),
            plans.runs("fail", self.command),
            plans.writes(*self.code),
            *more,
            plans.runs("pass", self.command),
        ]
        task = {"title": "Add double", "steps": steps, "commit": "feat(calc): add double"}
        return [("submit_plan", plans.plan(task, goal=goal, **changes))]


PYTHON = Job(
    repos.PYTHON,
    ("tests/test_double.py", "import calc\n\n\ndef test_double():\n    assert calc.double(2) == 4\n"),
    ("calc.py", "\n\ndef double(a):\n    return a * 2\n"),
    "python -m pytest tests/test_double.py",
)
GO = Job(
    repos.GO,
    (
        "double_test.go",
        'package calc\n\nimport "testing"\n\n'
        'func TestDouble(t *testing.T) {\n\tif Double(2) != 4 {\n\t\tt.Fatal("wrong")\n\t}\n}\n',
    ),
    ("calc.go", "\nfunc Double(a int) int {\n\treturn a * 2\n}\n"),
    "go test -run TestDouble ./...",
)
NODE = Job(
    repos.NODE,
    (
        "double.test.js",
        'const assert = require("node:assert");\nconst test = require("node:test");\n\n'
        'test("double", () => assert.equal(require("./calc").double(2), 4));\n',
    ),
    ("calc.js", "exports.double = (a) => a * 2;\n"),
    "node --test double.test.js",
)


def write(path, text):
    return "write_file", {"path": path, "text": text}


def blocker(text):
    finding = {"path": "calc.py", "line": 6, "text": text, "severity": "blocker", "confidence": 0.9}
    return [("submit_review", {"findings": [finding], "summary": "One thing is wrong."})]


def fix(number):
    code = f"{repos.PYTHON['calc.py']}{PYTHON.code[1]}\n\nFIX = {number}\n"
    return [write("calc.py", code), ("finish", {"files": ["calc.py"]})]


def configured(slack, source, project=None, **config):
    project = {"channels": [slack.channel.id], "repositories": {"calc": source}, **(project or {})}
    return Config.model_validate({"projects": {"app": project}, **config})


def ship(slack, words="Add a function that doubles a number."):
    before = len(slack.workspace.messages(slack.channel))
    assert slack.ana.command(slack.channel, f"/ship {words}") is None
    (status,) = slack.wait(lambda: slack.workspace.messages(slack.channel)[before:])
    return Thread(slack, status.channel, status.ts)


def status(thread, words):
    __tracebackhide__ = True
    heads = thread.slack.workspace.messages
    return thread.slack.wait(
        lambda: next((m for m in heads(thread.channel) if m.ts == thread.ts and words in m.words), None)
    )


def approve_plan(thread):
    thread.click(thread.slack.ana, "Approve", "Spent so far")


def branches(folder):
    return repos.git(folder, "branch", "--list", "--format=%(refname:short)", "countersign/*").split()


def subjects(folder):
    (branch,) = branches(folder)
    return repos.git(folder, "log", "--reverse", "--format=%s", f"trunk..{branch}").splitlines()
