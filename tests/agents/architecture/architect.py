"""Model-written documents and replies for the architecture agents."""

from tests.support.meeting import POSTGRES, Script, drafts_in

REDIS = "The job queue runs on Redis, and never on the database."
ADR = f"# 3. Queue on Redis\n\n## Status\n\nAccepted\n\n## Decision\n\n{REDIS}\n"
BEFORE = "flowchart LR\n    Web --> API\n    API --> Redis\n    API --> Files"
AFTER = BEFORE.replace("Redis", "Postgres")
PAGE = f"# Architecture\n\nThree parts.\n\n```mermaid\n{BEFORE}\n```\n\nThat is all.\n"


def point(text, *lines, **more):
    return {"text": text, "lines": list(lines), **more}


class ArchitectureScript(Script):
    """Its meeting has one decision and nothing else, unless a test adds more."""

    def __init__(self):
        super().__init__()
        self.requirements = []
        self.minutes |= {"actions": [], "questions": []}
        self.conflicts = {}
        """By the draft's statement."""
        self.adr = {"title": "Postgres for the queue"}
        self.changes = [{"diagram": 1, "reason": "Postgres takes the place of Redis.", "mermaid": AFTER}]
        self.requests = []

    def asked(self, title):
        return [request.user for request in self.requests if request.title == title]

    def conflict(self, document, *lines):
        reason = "The queue can't be in both."
        self.conflicts.setdefault(POSTGRES, []).append(
            {"document": document, "lines": lines, "reason": reason}
        )

    def __call__(self, request):
        self.requests.append(request)
        return super().__call__(request)

    def reply(self, request):
        if request.title == "DriftReply":
            drafts = drafts_in(request).items()
            return {"comparisons": [{"draft": n, "conflicts": self.conflicts.get(t, [])} for n, t in drafts]}
        if request.title == "AdrReply":
            return super().reply(request) | self.adr
        if request.title == "DiagramReply":
            return {"changes": self.changes}
        return super().reply(request)


def approved_adr(upload):
    run = upload()
    run.decide(POSTGRES, "approved")
    run.decide("ARC-001", "approved")
    return run
