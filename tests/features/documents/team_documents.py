"""A team's model-written documents, and meetings that conflict with them."""

import re

from bot.features.documents.indexing import poll
from bot.features.documents.superseding import approve_and_supersede
from tests.support.meeting import POSTGRES, SPEECH, drafts_in, weighed
from tests.support.publishing import AdrScript

REDIS = "The job queue runs on Redis, and never on the database."
KEPT = "An export is kept for 30 days."
WEEK = "Exports are deleted after a week."
OLD, NEW = "docs/adr/0003-queue.md", "docs/adr/0004-use-postgres-for-the-queue.md"
SPEC = "docs/product/exports.md"
ADR = f"# 3. Queue on Redis\n\n## Status\n\nAccepted\n\n## Decision\n\n{REDIS}\n"
FILES = {OLD: ADR, SPEC: f"# Exports\n\n## Retention\n\n- {KEPT}\n- Only its owner can download it.\n"}


class DocumentScript(AdrScript):
    def __init__(self):
        super().__init__()
        self.conflicts = {POSTGRES: REDIS, WEEK: KEPT}
        """By a draft's statement, the words that it conflicts with if a document that is shown has them."""

    def reply(self, request):
        if request.title != "DriftReply":
            return super().reply(request)
        found = {n: list(self._conflicts(request, text)) for n, text in drafts_in(request).items()}
        return {"comparisons": [{"draft": n, "conflicts": conflicts} for n, conflicts in found.items()]}

    def _conflicts(self, request, draft):
        shown = request.user.partition("</documents>")[0]
        for number, rows in re.findall(r"(?m)^Document (\d+): .*\n((?:\[.*\n)+)", shown):
            if draft in self.conflicts and (row := re.search(rf"\[(\d+)\].*{self.conflicts[draft]}", rows)):
                yield {"document": int(number), "lines": [int(row[1])], "reason": "Both can't hold."}


def meet(team, *decisions, requirements=(), architectural=False, **how):
    script = team.claude.answer.others
    script.requirements = [weighed(text, 5, type="functional") for text in requirements]
    decided = [weighed(text, 7, architectural=architectural) for text in decisions]
    script.minutes |= {"decisions": decided, "actions": [], "questions": []}
    return team.uploads([*SPEECH, ("Bo Lind", f"That was meeting {len(team.meetings)}.")], **how)


def supersede(team, name="DEC-001", by="ana"):
    run = team.run_of(name)
    approve_and_supersede(run.service(by), run.row, run.seen(name))
    team.settle()


def indexed(team):
    poll(team.engine)
    return team
