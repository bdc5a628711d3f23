"""A project that publishes, with the real routes for minutes, requirements and ADRs, and no Slack."""

from dataclasses import replace
from itertools import count

from agents.architecture.adr_writer import adr_writer
from agents.base import Checker
from agents.interfaces.memory import Memory
from agents.knowledge.publisher import publisher
from agents.records import Card, Note
from agents.records.adr import Adr
from agents.records.meeting import Item, Meeting
from agents.records.minutes import Decision
from agents.requirements.minutes import minutes
from agents.requirements.priority_classifier import priority_classifier
from agents.requirements.requirement_extractor import requirement_extractor
from bot.cli import terminal
from bot.features.publishing.merged import poll
from bot.queries.memory import ProjectMemory
from bot.routes import ROUTING
from bot.routing import Approved, Changed
from tests.support.meeting import SPEECH, Script, claim
from tests.support.repos import git
from tests.support.runs import upload

REQ1, REQ2, REQ3 = (f"docs/records/requirements/REQ-00{n}.md" for n in (1, 2, 3))
DEC1 = "docs/records/decisions/DEC-001.md"
MIN1 = "docs/records/minutes/2026-03-04-MIN-001.md"
ADR1 = "docs/decisions/0001-use-postgres-for-the-queue.md"


class WithAdrs(Script):
    def reply(self, request):
        if request.title != "AdrReply":
            return super().reply(request)
        empty = {"drivers": [], "options": [], "reasons": [], "consequences": []}
        context = [{"lines": [7], "text": "Jobs need a queue."}]
        return {"title": "Use Postgres for the queue", "context": context, **empty}


class Bearing(Note, frozen=True):
    kind = "bearing"

    @property
    def finding(self):
        return "linked"

    def card(self):
        return Card("Linked")


class Linker(Checker):
    """Finds the links that it is told to, where the real checker would need the similarity model."""

    name, group, title = "linker", "requirements", "Links"
    produces, checks = (Bearing,), (Item,)

    def __init__(self):
        self.links = {}

    def run(self, subject, ctx):
        def mentions(draft):
            relation, other = self.links.get(draft.record.text, (None, None))
            return (ctx.use(Memory).entry(other).mention(relation),) if other else ()

        return [Bearing(about=draft.ref, mentions=mentions(draft)) for draft in subject]


class Frontend(terminal.Terminal):
    def name_of(self, user):
        return {"ana": "Ana Ruiz", "bo": "Bo Lind"}[user]


def routing():
    routes = {
        Meeting: [(minutes, requirement_extractor), (priority_classifier, Linker())],
        Approved(Decision): [adr_writer],
        Changed(Meeting): [publisher],
    }
    return replace(ROUTING, routes=routes)


class Team:
    def __init__(self, engine, script):
        self.engine, self._script = replace(engine, frontend=Frontend()), script
        self.meetings, self._numbers = [], count()

    def meet(self, requirements=None, decisions=(), channel="C1"):
        """The usual meeting, or one with these statements. A statement may be (text, relation, id)."""
        if requirements is not None:
            links = self.engine.routing.agents["linker"].links
            links |= {one[0]: one[1:] for one in (*requirements, *decisions) if isinstance(one, tuple)}
            self._script.requirements = [claim(_text(one), 5, type="functional") for one in requirements]
            decided = [claim(_text(one), 7, architectural=True) for one in decisions]
            self._script.minutes |= {"decisions": decided, "actions": [], "questions": []}
        speech = [*SPEECH, ("Bo Lind", f"That was meeting {next(self._numbers)}.")]
        self.meetings.append(upload(self.engine, speech=speech, channel=channel))
        return self.meetings[-1]

    def decide(self, verdict, *names, by="ana"):
        for name in names:
            home = next(one for one in self.meetings if any(s.row.name == name for s in one.cards))
            home.decide(name, verdict, by)
            self.settle()

    def approve(self, *names, by="ana"):
        self.decide("approved", *names, by=by)

    def reject(self, *names):
        self.decide("rejected", *names)

    def settle(self):
        for meeting in self.meetings:
            meeting.drain()

    def poll(self):
        poll(self.engine)
        self.settle()

    def entry(self, name):
        return ProjectMemory(self.engine, "C1").entry(name)

    def adr(self, meeting):
        return next(view.row.name for view in meeting.cards if isinstance(view.record, Adr))


def _text(statement):
    return statement if isinstance(statement, str) else statement[0]


def publication(meeting):
    return next(view for view in meeting.cards if view.row.kind == "publication")


def failures(meeting):
    with meeting.engine.view(meeting.id) as run:
        return [step for step in run.steps() if step.state == "failed"]


def files(repository, ref="HEAD"):
    return git(repository, "ls-tree", "-r", "--name-only", ref).splitlines()


def show(repository, ref, path):
    return git(repository, "show", f"{ref}:{path}") + "\n"
