"""A pull request on a local repository, read by the checkers. Files and replies are model-written."""

from dataclasses import dataclass

from agents.architecture.drift_detector import drift_detector
from agents.code.diffs import Base
from agents.records.pull import Pull
from agents.review.changes.doc_checker import doc_checker
from agents.review.changes.reviewer import reviewer
from agents.review.changes.reviewer_of_tests import test_reviewer as of_tests
from bot.engine import walk
from bot.routing import Routing
from bot.store import records
from evals.messages_api import Calls
from tests.support import repos
from tests.support.runs import Driver, start_run

CHECKERS = {
    "reviewer": reviewer,
    "tests": of_tests,
    "docs": doc_checker,
    "architecture": drift_detector,
}
ADR = "docs/adr/0003-queue.md"
RULE = "The job queue runs on Redis, and never on the database."
JOBS = "import redis\n\nMAX_TRIES = 3\n\n\ndef enqueue(job):\n    redis.push(job)\n"
FILES = {
    "jobs.py": JOBS,
    "README.md": "# Jobs\n\nA job is tried `MAX_TRIES` times, which is 3.\n\nThe mascot is an otter.\n",
    "CHANGELOG.md": "`MAX_TRIES` arrived in the spring.\n",
    ADR: f"# 3. Queue on Redis\n\nStatus: accepted\n\n{RULE}\n",
}
CHANGE = {"jobs.py": JOBS.replace("= 3", "= 5").replace("redis.push(job)", "database.insert(job)")}


def routing(*names):
    return Routing({Pull: [tuple(CHECKERS[name] for name in names or CHECKERS)]}, gates={})


def found(text, line=7, severity="blocker", path="jobs.py"):
    return {"path": path, "line": line, "text": text, "severity": severity, "confidence": 0.9}


class CheckerScript:
    """Each checker gives the same answer until a test changes it."""

    def __init__(self):
        self.says = {name: [] for name in CHECKERS}
        self.asked = {name: [] for name in CHECKERS}
        self.faults = {}

    def __call__(self, request):
        tool = next((name for name in request.tools if name.startswith("submit")), None)
        forms = {"submit_review": "reviewer", "submit_test_review": "tests", "DocsReply": "docs"}
        name = forms.get(tool or request.title, "architecture")
        self.asked[name].append(request.user)
        if name in self.faults:
            return self.faults[name]
        if tool:
            return Calls((tool, {"findings": self.says[name], "summary": "It is read."}))
        if name == "docs":
            return {"outdated": self.says[name]}
        conflicts = [one | {"row": _row(request.user, one["row"])} for one in self.says[name]]
        return {"comparisons": [{"draft": 1, "conflicts": conflicts}]}


def _row(material, words):
    rows = material.partition("<drafts>")[2].splitlines()
    return next((int(row[1 : row.index("]")]) for row in rows if row.endswith(words)), 999)


@dataclass
class LocalPull:
    engine: object
    folder: object
    run: Driver | None = None

    def open(self, files, description=""):
        base = Base(branch="trunk", commit=repos.git(self.folder, "rev-parse", "HEAD"))
        about = {"repository": "api", "number": 7, "url": "http://127.0.0.1/7", "author": "bo"}
        pull = Pull(**about, title="Try harder", description=description, base=base, head=self._commit(files))
        self.run = start_run(self.engine, pull)
        return self

    def push(self, files):
        head = self._commit(files)
        with self.engine.change(self.run.id) as run:
            pushed = run.read(run.subject).model_copy(update={"head": head})
            records.revise(run.session, run.subject, pushed, author=None)
            walk.start_route(run, run.first_leg.trigger, run.subject)
        self.run.drain()

    def _commit(self, files):
        head = repos.commit(self.folder, files)
        self.engine.integrations("C1").repository("api").latest()
        return head

    def review(self, by):
        (view,) = [s for s in self.run.cards if s.row.kind == "review" and s.record.by == by]
        return view

    @property
    def findings(self):
        """The open findings, by id."""
        views = self.run.cards
        return {s.row.name: s.record for s in views if (s.row.kind, s.row.state) == ("finding", "open")}
