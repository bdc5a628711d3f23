"""Made-up meetings in which each line is one item, and model-written replies about them."""

import re

from agents.records.meeting import Meeting
from agents.requirements.duplicate_finder import duplicate_finder
from bot.routes import ROUTING
from bot.routing import Routing
from tests.support.meeting import Script, claim, drafts_in, weighed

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
    """Return the kind that a line is drafted as, which its wording decides."""
    if line.endswith("?"):
        return "question"
    return {"Use": "decision", "Write": "action", "So,": None}.get(line.split()[0], "requirement")


def listed(label, request):
    return {text: int(n) for n, text in re.findall(rf"(?m)^{label} (\d+) \(.*?\): (.*)$", request.user)}


class MemoryScript(Script):
    def __init__(self):
        super().__init__()
        self.verdicts = {}
        """By the texts of a draft and a record."""
        self.settles = {}
        """The line that settles each item."""
        self.discusses = {}
        """The line that speaks of each item, and leaves it open."""
        self.minor = set()
        """The lines that are drafted as minor."""

    def reply(self, request):
        lines = {text: int(n) for n, text in re.findall(r"(?m)^\[(\d+)\] .*?: (.*)$", request.user)}

        def claims(kind, **more):
            said = ((text, n, "minor" if text in self.minor else "key") for text, n in lines.items())
            return [weighed(text, n, weight=w, **more) for text, n, w in said if kind_of(text) == kind]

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
                return {
                    "settled": [claim(said, lines[said], item=n) for n, said in items if said in lines],
                    "discussed": [
                        n for text, n in listed("Item", request).items() if self.discusses.get(text) in lines
                    ],
                }
        return super().reply(request)

    def matches(self, draft, request):
        verdicts = ((n, self.verdicts.get((draft, text))) for text, n in listed("Record", request).items())
        return [{"record": n, "verdict": verdict} for n, verdict in verdicts if verdict]
