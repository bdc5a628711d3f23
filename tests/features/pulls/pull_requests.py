"""A repository on the stand-in GitHub, the people who push to it, and a model-written reviewer."""

from dataclasses import replace

from sqlalchemy import select

from agents.architecture.traceability import traceability
from agents.records.pull import Pull
from agents.review.changes.reviewer import reviewer
from bot.features.pulls.following import follow_all
from bot.features.pulls.polling import poll_pull_requests
from bot.store.tables import PullRow
from evals.messages_api import Calls
from tests.support import repos, tickets
from tests.support.runs import Driver

DOUBLE = repos.PYTHON["calc.py"] + "\n\ndef double(a):\n    return a + 2\n"
WRONG = "It adds two, where it should multiply."


def finding(text=WRONG, line=6, severity="blocker", path="calc.py"):
    return {"path": path, "line": line, "text": text, "severity": severity, "confidence": 0.9}


def routing(agents=(reviewer, traceability)):
    """Most tests need only these two, and each other agent would add to their time."""
    base = tickets.routing()
    return replace(base, routes={**base.routes, Pull: [tuple(agents)]})


class ReviewScript(tickets.TicketScript):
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


def poll(team, go=True):
    follow_all(team.engine)
    poll_pull_requests(team.engine)
    for run in review_runs(team).values() if go else ():
        run.drain()


def review_runs(team):
    """Return the runs by their pull requests' numbers."""
    rows = team.select(select(PullRow).where(PullRow.run_id.is_not(None)))
    return {row.number: Driver(team.engine, row.run_id, go=False) for row in rows}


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


def said(pull):
    """Return the words of its only comment."""
    (comment,) = pull.comments
    return comment["body"]
