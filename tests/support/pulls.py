"""A repository on the stand-in GitHub, the people who push to it, and a model-written reviewer."""

from dataclasses import dataclass, field, replace

from sqlalchemy import select

from agents.architecture.traceability import traceability
from agents.records.pull import Pull
from agents.review.changes.reviewer import reviewer
from bot.cli.terminal import Terminal
from bot.features.pulls.polling import poll_pull_requests
from bot.store.tables import PullRow
from evals.messages_api import Calls
from tests.support import repos
from tests.support import tickets as team
from tests.support.runs import Driver
from tests.support.threads import thread

DOUBLE = repos.PYTHON["calc.py"] + "\n\ndef double(a):\n    return a + 2\n"
WRONG = "It adds two, where it should multiply."


def finding(text=WRONG, line=6, severity="blocker", path="calc.py"):
    return {"path": path, "line": line, "text": text, "severity": severity, "confidence": 0.9}


def routing(agents=(reviewer, traceability)):
    """Most tests need only these two, and each other agent would add to their time."""
    base = team.routing()
    return replace(base, routes={**base.routes, Pull: [tuple(agents)]})


class Reviewing(team.Wording):
    """`turns` come first, and then the review is handed in."""

    def __init__(self):
        super().__init__()
        self.findings, self.summary, self.turns, self.reviews = [], "It adds double.", [], []

    def reply(self, request):
        if "submit_test_review" in request.tools:
            return Calls(("submit_test_review", {"findings": [], "summary": "The tests will do."}))
        if "submit_review" not in request.tools:
            return super().reply(request)
        self.reviews.append(request)
        turn = self.turns.pop(0) if self.turns else None
        turn = turn() if callable(turn) else turn
        usual = {
            "findings": self.findings,
            "summary": self.summary,
            "meets": "yes",
            "meets_because": "It does.",
        }
        return Calls(("submit_review", usual)) if turn is None else turn


@dataclass
class Channels(Terminal):
    with_guests: set = field(default_factory=set)

    def readable_in(self, channel):
        return (channel,) if channel in self.with_guests else ("C1", "C2")

    def show(self, run):
        pass


class Coder:
    def __init__(self, hub, clone):
        self.hub, self.clone = hub, clone

    def opens(self, title="Add double", body=None, branch=None, files=None, **how):
        repos.git(self.clone, "checkout", "--quiet", "-B", branch or f"topic{len(self.hub.issues)}", "trunk")
        repos.commit(self.clone, files or {"calc.py": DOUBLE}, title)
        return self.hub.propose("acme/calc", self.clone, title, body, **how)

    def pushes(self, pull, files=None):
        repos.git(self.clone, "checkout", "--quiet", pull.head)
        repos.commit(self.clone, files or {"notes.txt": pull.sha})
        self.hub.push(pull.number, self.clone)


class Shop(team.Team):
    def polls(self, go=True):
        poll_pull_requests(self.engine)
        for run in self.runs.values() if go else ():
            run.drain()

    @property
    def runs(self):
        """By the pull request's number."""
        with self.engine.database.read() as session:
            rows = session.scalars(select(PullRow).where(PullRow.run_id.is_not(None))).all()
        return {row.number: Reviewed(self.engine, row.run_id, go=False) for row in rows}


class Reviewed(Driver):
    @property
    def row(self):
        with self.engine.view(self.id) as run:
            return run.row

    @property
    def subject(self):
        with self.engine.view(self.id) as run:
            return run.read(run.subject)

    @property
    def parts(self):
        """A message that has been posted is deleted once it is not among these."""
        with self.engine.view(self.id) as run:
            return thread(run)

    @property
    def messages(self):
        return {name: part.message for name, part in self.parts.items() if part.ready}


def said(pull):
    """The words of its only comment."""
    (comment,) = pull.comments
    return comment["body"]
