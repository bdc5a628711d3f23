"""Asks questions of the engine, with model-written replies that cite sources by their words."""

import re
from uuid import uuid4

from agents.records import spelled
from bot.features.ask import runs
from bot.queries.search import ProjectSearch
from evals.messages_api.answers import Calls
from tests.support.runs import Driver


def reply(request, statements, complete=True):
    """Return the call that answers the request.

    Each statement is its text, then its sources: a number, or how a source's row begins or ends.
    """
    rows = re.findall(r"(?m)^\[(\d+)\] (.*)$", request.user)

    def number(source):
        if isinstance(source, int):
            return source
        return next(int(n) for n, row in rows if row.startswith(source) or row.endswith(f": {source}"))

    said = [{"text": text, "sources": [number(one) for one in sources]} for text, *sources in statements]
    return Calls(("answer", {"statements": said, "complete": complete}))


class AnswerScript:
    """Gives its `turns` one by one, each a reply or a function of the request, and then its `statements`."""

    def __init__(self, others):
        self.others, self.statements, self.complete, self.fault = others, [], True, None
        self.turns = []

    def __call__(self, request):
        if "answer" not in request.tools:
            return self.others(request)
        if request.turn < len(self.turns):
            turn = self.turns[request.turn]
            return turn(request) if callable(turn) else turn
        return (self.fault and self.fault()) or reply(request, self.statements, self.complete)


class QuestionRun(Driver):
    @property
    def answer(self):
        (view,) = self.cards
        return view.record

    @property
    def lines(self):
        """The lines of each section."""
        return [[spelled(fact) for fact in one.facts] for one in self.answer.sections]

    @property
    def sources(self):
        return [spelled(fact) for fact in self.answer.sources]

    def section(self, title):
        return [spelled(fact) for one in self.answer.sections if one.title == title for fact in one.facts]


def ask(team, question, *statements, channel="C1", thread=None):
    team.claude.answer.statements = statements
    return QuestionRun(team.engine, runs.start(team.engine, uuid4().hex, channel, thread, "ana", question))


def find(team, question, channel="C1"):
    return ProjectSearch(team.engine, team.memory(channel), team.service(channel).documents).find(question)


def texts(found):
    return [entry.record.text for entry in found.records]


def spoken(found):
    return {line.text for passage in found.passages for line in passage.lines}
