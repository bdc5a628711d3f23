"""A run part-way through, on a real repository, for the agents that need no model."""

from dataclasses import dataclass, field
from types import SimpleNamespace

from agents.code.diffs import Change
from agents.records import Ref, Saved
from agents.records.commit import Commit
from agents.records.findings import Review
from agents.records.plan import Plan, PlannedFile, PlannedTask, Step
from agents.records.task import Task
from agents.repositories.branch import Branch
from agents.ship.tester import tester
from tests.support import repos

DOUBLE = {
    "calc.py": repos.PYTHON["calc.py"] + "\n\ndef double(a):\n    return 2 * a\n",
    "tests/test_double.py": "import calc\n\n\ndef test_double():\n    assert calc.double(2) == 4\n",
}


@dataclass
class PartialRun:
    origin: Task
    home: object
    records: list = field(default_factory=list)
    overruled: list = field(default_factory=list)
    spent_usd: float = 1.234
    afresh: bool = False

    def so_far(self, kind):
        return _saved(self.records, kind)

    def rejected(self, kind):
        return _saved(self.overruled, kind)

    def repository(self, name):
        return self.home

    def linked_tests(self, repository, paths):
        return []

    @property
    def context(self):
        run = SimpleNamespace(subject=self.origin, rejected=self.rejected, spent_usd=self.spent_usd)
        return SimpleNamespace(step=self, run=run, project=self, use=lambda interface: self)

    @property
    def branch(self):
        return Branch.so_far(self.context)

    def commit(self, files=None, shell="true", message="feat(calc): change it"):
        branch = self.branch
        with self.home.checkout(branch.plan.base, branch.head) as checkout:
            for path, text in (files or {}).items():
                checkout.delete(path) if text is None else checkout.write(path, text)
            assert checkout.run(shell).code == 0
            change = Change(message=message, patch=checkout.patch(), at=1_700_000_000)
        self.records.append(Commit(change=change, files=tuple(files or ()), tested=""))
        return self

    def run(self, agent):
        (record,) = agent.run(self.branch.plan, self.context)
        self.records.append(record)
        return record

    def review(self, **fields):
        self.records.append(Review(commit=self.branch.head, summary="Sound.", blockers=0, nits=0, **fields))
        return self

    def checked(self):
        self.review().run(tester)
        return self


def partial_run(folder, files=repos.PYTHON, paths=tuple(DOUBLE), code="", task=None, checks=None, **planned):
    home = repos.repository(repos.make_repo(folder / "app", files), folder / "home", checks=checks)
    step = Step(text="Write it.", code=code, command="", expect="nothing to run", output="")
    named = tuple(PlannedFile(path=path, change="modify") for path in paths)
    tasks = (PlannedTask(title="Add double", files=named, steps=(step,), commit="feat(calc): add double"),)
    defaults = {"goal": "Numbers can be doubled.", "architecture": "One function.", "stack": "Python."}
    plan = Plan(base=home.latest(), **defaults | {"tasks": tasks} | planned)
    return PartialRun(
        Task(title="Double", repository="app", branch="ship/double", **task or {}), home, [plan]
    )


def _saved(records, kind):
    return [
        Saved(Ref(id=f"{kind.prefix}-{number:03}", hash=record.hash), record, "Ana")
        for number, record in enumerate((r for r in records if isinstance(r, kind)), 1)
    ]
