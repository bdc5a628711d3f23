"""A made-up meeting, and model-written replies to each agent's request about it."""

import re

from evals.messages_api.answers import Calls

SPEECH = [
    ("Ana Ruiz", "Morning, did everyone survive the weekend?"),
    ("Bo Lind", "Barely, the zeppelin museum was packed."),
    ("Ana Ruiz", "The export must finish within 60 seconds."),
    ("Bo Lind", "Agreed."),
    ("Ana Ruiz", "Every export has to be written to the audit log."),
    ("Bo Lind", "And exports must be encrypted, or we cannot ship."),
    ("Ana Ruiz", "We have decided to use Postgres for the queue."),
    ("Bo Lind", "I will write the migration by Friday."),
    ("Ana Ruiz", "Maybe we could offer a kaleidoscope theme too."),
    ("Bo Lind", "No, let's drop that."),
    ("Ana Ruiz", "Who pays for the storage is still open."),
]

TIMELY = "The export must finish within 60 seconds."
AUDITED = "Every export is written to the audit log."
ENCRYPTED = "Exports must be encrypted."
THEME = "Offer a kaleidoscope theme."
POSTGRES = "Use Postgres for the queue."
MIGRATION = "Write the migration."
SUMMARY = "The team settled how exports work."


def vtt(speech=SPEECH):
    cues = (
        f"{n}\n00:{n:02}:00.000 --> 00:{n:02}:05.000\n{speaker}: {text}\n"
        for n, (speaker, text) in enumerate(speech, 1)
    )
    return ("WEBVTT\n\n" + "\n".join(cues)).encode()


def claim(text, *lines, **more):
    return {"text": text, "lines": list(lines), "later": [], "unclear": "", **more}


def weighed(text, *lines, weight="key", **more):
    """Return a claim as the drafters of a meeting give it."""
    return claim(text, *lines, weight=weight, **more)


def sentences(*texts, lines=(3,)):
    """Return a summary as the minute taker gives it."""
    return [{"text": text, "lines": list(lines)} for text in texts]


def triage(**changes):
    return {
        "nature": "defect",
        "title": "Exports lose their last row",
        "happened": "An export of 100 invoices had 99 rows.",
        "lines": [1],
        "priority": "P1",
        "stage": "production",
        "cause": "code",
        "evidence": "The loop stops one short.",
        "agent": "",
        "same": [],
    } | changes


def triages(claude):
    return [request for request in claude.requests if request.title == "TriageReply"]


def reading(**changes):
    return {"search": [], "read": [], "files": [], "built": None, "untrue": []} | changes


def drafts_in(request):
    return {int(n): text for n, text in re.findall(r"(?m)^Draft (\d+) \(.*?\): (.*)$", request.user)}


class Script:
    """Answers the Messages stand-in. A test may replace a reply, or queue faults to come before it."""

    def __init__(self):
        self.requirements = [
            weighed(TIMELY, 3, 4, type="non-functional"),
            weighed(AUDITED, 5, type="functional"),
            weighed(ENCRYPTED, 6, type="constraint"),
            weighed(THEME, 9, type="functional"),
        ]
        self.minutes = {
            "title": "Exports",
            "summary": sentences(SUMMARY),
            "decisions": [weighed(POSTGRES, 7, architectural=True)],
            "actions": [weighed(MIGRATION, 8, owner="Bo Lind", due="by Friday")],
            "questions": [weighed("Who pays for the storage?", 11)],
        }
        self.first = {}

    def __call__(self, request):
        if queued := self.first.get(request.title):
            fault = queued.pop(0)
            if (answer := fault() if callable(fault) else fault) is not None:
                return answer
        return self.reply(request)

    def reply(self, request):
        if request.title == "MinutesReply":
            return self.minutes
        if request.title == "RequirementsReply":
            return {"requirements": self.requirements}
        if "answer" in request.tools:
            return Calls(("answer", {}))
        if request.title == "FileLayout":
            return {"layout": None}
        if request.title == "LeadReply":
            return {"lead": "Start at the top."}
        if request.title == "ClosuresReply":
            return {"settled": [], "discussed": []}
        if request.title == "ConcernsReply":
            return {"concerns": []}
        if request.title == "TicketReply":
            statement = re.search(r"(?m)^The approved .*?: (.*)$", request.user)[1]
            return {"title": statement.rstrip("."), "criteria": [statement]}
        if request.title == "CodeReply":
            return reading()
        if request.title == "TriageReply":
            return triage()
        if request.title == "MatchReply":
            return {"same": 0}
        if request.title == "AffectedReply":
            return {"affected": []}
        if request.title == "DecisionReply":
            return {"conflicts": [], "carries_out": []}
        if request.title == "AdrReply":
            parts = ("context", "drivers", "options", "reasons", "consequences")
            return {"title": "Postgres for the queue"} | {name: [] for name in parts}
        if request.title == "DocsReply":
            return {"outdated": []}
        if request.title == "DiagramReply":
            return {"changes": []}
        drafts = drafts_in(request)
        if request.title == "ComparisonReply":
            return {"drafts": [{"draft": n, "matches": []} for n in drafts]}
        if request.title == "DriftReply":
            return {"comparisons": [{"draft": n, "conflicts": []} for n in drafts]}
        if request.title == "PriorityReply":
            levels = {n: "P0" if "encrypted" in text else "P1" for n, text in drafts.items()}
            return {
                "rankings": [
                    {"draft": n, "level": level, "reason": "As said."} for n, level in levels.items()
                ]
            }
        verdicts = {n: "dropped later" if "kaleidoscope" in text else "agreed" for n, text in drafts.items()}
        return {
            "judgements": [
                {"draft": n, "verdict": v, "reason": "See the lines.", "repeats": 0, "part_of": 0}
                for n, v in verdicts.items()
            ]
        }
