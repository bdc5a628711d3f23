"""Made-up meetings in which each line is one item, and model-written replies about them."""

import datetime as dt
import re
from dataclasses import dataclass, field

from agents.records.meeting import Meeting, describe
from agents.requirements.duplicate_finder import duplicate_finder
from bot import transcripts
from bot.cli import terminal
from bot.engine import control
from bot.engine.decide import decide
from bot.engine.routing import Routing
from bot.queries.memory import ProjectMemory
from bot.routes import ROUTING
from bot.store.tables import RunRow
from tests.support.meeting import Script, claim, drafts_in, vtt
from tests.support.runs import WEDNESDAY, Driver

# The other checkers have no bearing on memory, and would double the time.
MEETINGS_ONLY = Routing({Meeting: [ROUTING.routes[Meeting][0], duplicate_finder]}, ROUTING.gates)

LOGS = "Logs are kept for 7 days."
LOGS_AGAIN = "We hold on to the log files for one week."
LOGS_LONGER = "Logs are kept for 7 years."
EMAIL = "Invoices are sent by email."
POSTGRES = "Use Postgres for the queue."
REDIS = "Use Redis for the queue."
MIGRATE = "Write the migration."
WHO_PAYS = "Who pays for the storage?"


def kind_of(line):
    """A line's wording says what it is drafted as."""
    if line.endswith("?"):
        return "question"
    return {"Use": "decision", "Write": "action", "So,": None}.get(line.split()[0], "requirement")


def listed(label, request):
    return {text: int(n) for n, text in re.findall(rf"(?m)^{label} (\d+) \(.*?\): (.*)$", request.user)}


class Recall(Script):
    def __init__(self):
        super().__init__()
        self.verdicts = {}
        """By the texts of a draft and a record."""
        self.settles = {}
        """The line that settles each item."""

    def reply(self, request):
        lines = {text: int(n) for n, text in re.findall(r"(?m)^\[(\d+)\] .*?: (.*)$", request.user)}

        def claims(kind, **more):
            return [claim(text, n, **more) for text, n in lines.items() if kind_of(text) == kind]

        match request.title:
            case "RequirementsReply":
                return {"requirements": claims("requirement", type="functional")}
            case "MinutesReply":
                return self.minutes | {
                    "decisions": claims("decision", architectural=False),
                    "actions": claims("action", owner="", due=""),
                    "questions": claims("question"),
                }
            case "ComparisonReply":
                drafts = drafts_in(request).items()
                return {
                    "drafts": [{"draft": n, "matches": self.matches(text, request)} for n, text in drafts]
                }
            case "ClosuresReply":
                items = ((n, self.settles.get(text)) for text, n in listed("Item", request).items())
                return {"settled": [claim(said, lines[said], item=n) for n, said in items if said in lines]}
        return super().reply(request)

    def matches(self, draft, request):
        verdicts = ((n, self.verdicts.get((draft, text))) for text, n in listed("Record", request).items())
        return [{"record": n, "verdict": verdict} for n, verdict in verdicts if verdict]


class Frontend(terminal.Terminal):
    """C1 and C2 are one project, and any other channel is its own."""

    def readable_in(self, channel):
        return ("C1", "C2") if channel in ("C1", "C2") else (channel,)


class Held(Driver):
    def approve(self, *texts, as_new=False):
        for text in texts:
            decide(self.engine, self.id, self.seen(text), "approved", "ana", as_new)
        return self

    def relations(self, which):
        return [(tie.label, tie.text) for tie in self.card(which).relations]

    @property
    def closures(self):
        return [view for view in self.cards if view.row.kind == "closure"]


@dataclass
class Team:
    engine: object
    claude: object
    held: list = field(default_factory=list)

    def meets(self, *lines, week=None, channel="C1", go=True):
        """A week after the last meeting, unless told."""
        transcript = transcripts.read(vtt([("Ana Ruiz", line) for line in lines]))
        day = WEDNESDAY + dt.timedelta(weeks=len(self.held) if week is None else week)
        row = RunRow(channel=channel, started_by="ana", state="active")
        run = control.start(self.engine, row, describe(transcript, "sync.vtt", "", day), transcript)
        self.held.append(Held(self.engine, run, go))
        return self.held[-1]

    def agrees(self, *lines, **how):
        return self.meets(*lines, **how).approve(*lines)

    def asked(self, title):
        return [request for request in self.claude.requests if request.title == title]

    @property
    def on_record(self):
        kinds = [ROUTING.kinds[kind] for kind in ("requirement", "decision", "action", "question")]
        entries = ProjectMemory(self.engine, "C1").approved(*kinds)
        return [entry.record.text for entry in entries if entry.current and not entry.closed]
