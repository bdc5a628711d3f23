"""A made-up checkout that keeps every convention, for tests to break. None of it is ever run."""

CHECKOUT = {
    "agents/records.py": "class Record: ...",
    "agents/base.py": """
        from typing import Protocol

        class Context(Protocol):
            def ask(self, reply, **material): ...
            def converse(self, tools, **material): ...

        class Agent:
            tier = None
            def run(self, subject, ctx: Context): ...

        class Checker(Agent): ...
    """,
    "agents/tools.py": "def tool(name, arguments, use): ...",
    "agents/model/__init__.py": "from agents.model.prompt import Prompt",
    "agents/model/prompt.py": """
        class Prompt:
            @classmethod
            def load(cls, group, name): ...
    """,
    "agents/kinds.py": """
        from agents.records import Record

        class Meeting(Record): ...
        class Risk(Record): ...
        class GraveRisk(Risk): ...
        class Ticket(Record): ...
        class Note(Record): ...
    """,
    "agents/risks/spotter.py": """
        from agents.base import Agent, Context
        from agents.kinds import Risk

        class Risks: ...
        class Other: ...

        class Spotter(Agent[object, Risk]):
            name, group = "spotter", "risks"
            produces = (Risk,)
            tier = "quick"
            reply = Risks

            def run(self, subject, ctx: Context):
                return ctx.ask(Risks)

        spotter = Spotter()
    """,
    "agents/risks/filer.py": """
        from agents.base import Agent, Context
        from agents import kinds

        class Filer(Agent):
            name = "filer"
            group = "risks"
            produces = (kinds.Ticket,)

            def run(self, subject, ctx: Context):
                return []

        filer = Filer()
    """,
    "prompts/risks/spotter.md": 'Spot risks.\n{% include "risks/sources.md" %}',
    "prompts/risks/sources.md": "Cite lines.",
    "prompts/risks/spotter.cases.yaml": "# Model-written.\n- name: one",
    "bot/routing.py": """
        from typing import Protocol

        class OfType: ...
        class Approved: ...
        class Asked: ...
        class Changed: ...
        class Each: ...
        class Fix: ...
        class Routing: ...

        class Write(Protocol):
            def apply(self, github, record, marker): ...
            def find(self, github, record, marker): ...
            def update(self, github, record, receipt): ...
    """,
    "bot/routes.py": """
        from agents.kinds import GraveRisk, Meeting, Note, Risk, Ticket
        from agents.risks.filer import Filer, filer
        from agents.risks.spotter import spotter
        from bot.routing import Approved, Asked, Changed, Each, Fix, OfType, Routing
        from bot.services.filing import Filing

        ROUTING = Routing(
            routes={
                Meeting: [spotter],
                Approved(Risk): [filer],
            },
            gates={},
            writes={Ticket: Filing()},
        )
    """,
    "bot/services/github.py": """
        class Api:
            def send(self, verb, path): ...

        class GitHub:
            def __init__(self):
                self.api = Api()

            def issue(self, number):
                return self.api.send("GET", f"/issues/{number}")

            def open_issue(self, title):
                return self.api.send("POST", "/issues")
    """,
    "bot/services/git.py": """
        class Git:
            def plumb(self, *arguments): ...
    """,
    "bot/services/filing.py": """
        from bot.services.github import GitHub

        class Filing:
            def apply(self, github: GitHub, record, marker):
                return file(github, record)

            def find(self, github: GitHub, record, marker):
                return github.issue(1)

            def update(self, github: GitHub, record, receipt):
                return self.apply(github, record, receipt)

        def file(github: GitHub, record):
            return github.open_issue(record)
    """,
    "bot/engine/control.py": "def start(subject): ...",
    "bot/engine/context.py": """
        from bot.engine import control

        class StepContext:
            def ask(self, reply, **material): ...
            def converse(self, tools, **material): ...
    """,
    "bot/engine/ledger.py": """
        class WriteRequest: ...

        class Ledger:
            def create(self, errand: WriteRequest):
                return errand.send("marker")

            def look(self, intent, find): ...
            def updated(self, intent): ...
    """,
    "bot/engine/advance.py": """
        from functools import partial
        from bot.engine.ledger import WriteRequest, Ledger
        from bot.routing import Write

        def carry_out(write: Write, ledger: Ledger, github, record):
            send = partial(write.apply, github, record)
            intent = ledger.create(WriteRequest("key", send, lambda marker: write.find(github, record, marker)))
            write.update(github, record, intent.receipt)
            ledger.updated(intent)
    """,
    "bot/slack/api.py": """
        from bot.engine.ledger import WriteRequest

        class Slack:
            def call(self, method, **arguments): ...

            def posting(self, text) -> WriteRequest:
                def send(marker):
                    return self.call("chat.postMessage", text=text)

                return WriteRequest("key", send, None)
    """,
}
