"""A project that publishes, with the real routes for minutes, requirements and ADRs, and no Slack."""

from dataclasses import replace

from agents.architecture.adr_writer import adr_writer
from agents.base import Checker
from agents.interfaces.memory import Memory
from agents.knowledge.publisher import publisher
from agents.records import Card, Note
from agents.records.item import Item
from agents.records.meeting import Meeting
from agents.records.minutes import Decision
from agents.requirements.minutes import minutes
from agents.requirements.priority_classifier import priority_classifier
from agents.requirements.requirement_extractor import requirement_extractor
from bot.features.publishing.merged import poll
from bot.routes import ROUTING
from bot.routing import Approved, Changed
from tests.support.meeting import SPEECH, Script, weighed
from tests.support.repos import git

REQ1, REQ2, REQ3 = (f"docs/records/requirements/REQ-00{n}.md" for n in (1, 2, 3))
DEC1 = "docs/records/decisions/DEC-001.md"
MIN1 = "docs/records/minutes/2026-03-04-MIN-001.md"
ADR1 = "docs/decisions/0001-use-postgres-for-the-queue.md"


class AdrScript(Script):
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


def routing():
    routes = {
        Meeting: [(minutes, requirement_extractor), (priority_classifier, Linker())],
        Approved(Decision): [adr_writer],
        Changed(Meeting): [publisher],
    }
    return replace(ROUTING, routes=routes)


def hold_meeting(team, requirements=None, decisions=(), channel="C1"):
    """Hold the standard meeting, or one with these statements. A statement may be (text, relation, id)."""
    if requirements is not None:
        links, script = team.engine.routing.agents["linker"].links, team.claude.answer
        links |= {one[0]: one[1:] for one in (*requirements, *decisions) if isinstance(one, tuple)}
        script.requirements = [weighed(_text(one), 5, type="functional") for one in requirements]
        decided = [weighed(_text(one), 7, architectural=True) for one in decisions]
        script.minutes |= {"decisions": decided, "actions": [], "questions": []}
    return team.uploads([*SPEECH, ("Bo Lind", f"That was meeting {len(team.meetings)}.")], channel=channel)


def poll_merges(team):
    poll(team.engine)
    team.settle()


def _text(statement):
    return statement if isinstance(statement, str) else statement[0]


def publication(meeting):
    return next(view for view in meeting.cards if view.row.kind == "publication")


def failures(meeting):
    with meeting.view() as run:
        return [step for step in run.steps() if step.state == "failed"]


def files(repository, ref="HEAD"):
    """Return the paths of all but the index, which test_index.py covers."""
    return [
        one for one in git(repository, "ls-tree", "-r", "--name-only", ref).splitlines() if not is_index(one)
    ]


def is_index(path):
    return "index/MTG-" in path


def show(repository, ref, path):
    return git(repository, "show", f"{ref}:{path}") + "\n"
