"""Two made-up meetings, of which the second goes back on the first, with model-written replies."""

import re

from tests.support.meeting import MIGRATION, POSTGRES, Script, claim, drafts_in, weighed

SECOND = [
    ("Bo Lind", "The migration is written and merged."),
    ("Ana Ruiz", "Postgres was too slow, so we have decided to use Redis for the queue."),
    ("Bo Lind", "Agreed."),
]
REDIS = "Use Redis for the queue."


def numbers(label, request):
    return {text: int(n) for n, text in re.findall(rf"(?m)^{label} (\d+) \(.*?\): (.*)$", request.user)}


class Comparing(Script):
    """Any two decisions about the queue contradict each other."""

    def reply(self, request):
        second = SECOND[0][1] in request.user
        if request.title == "ComparisonReply":
            queues = [n for text, n in numbers("Record", request).items() if "for the queue" in text]
            matches = [{"record": n, "verdict": "contradicts"} for n in queues]
            drafts = drafts_in(request).items()
            return {
                "drafts": [{"draft": n, "matches": matches * (t in (REDIS, POSTGRES))} for n, t in drafts]
            }
        if request.title == "ClosuresReply":
            done = numbers("Item", request).get(MIGRATION)
            return {
                "settled": [claim("It is merged.", 1, item=done)] if second and done else [],
                "discussed": [],
            }
        if second and request.title == "RequirementsReply":
            return {"requirements": []}
        if second and request.title == "MinutesReply":
            decisions = [weighed(REDIS, 2, 3, architectural=True)]
            return self.minutes | {"decisions": decisions, "actions": [], "questions": []}
        return super().reply(request)
