"""Stands in for the model while the meetings are held, and replies with the project's own drafts."""

import re
from collections.abc import Iterator

from evals.messages_api import Json, Request
from evals.questions.cases import Draft, History


def reply(history: History, request: Request) -> Json:
    def shown(label: str) -> dict[int, str]:
        """Return the ids of the drafts that the request lists under this label, by their numbers there."""
        ids = {draft.text: id for id, draft in history.drafts.items()}
        return {
            int(n): ids[text] for n, text in re.findall(rf"(?m)^{label} (\d+) \(.*?\): (.*)$", request.user)
        }

    meeting = next((one for one in history.meetings if one.lines[1] in request.user), None)

    def of_kind(prefix: str) -> Iterator[Draft]:
        assert meeting
        return (draft for id, draft in meeting.drafts.items() if id.startswith(prefix))

    match request.title:
        case "MinutesReply" if meeting:
            return {
                "title": meeting.title,
                "summary": [{"text": meeting.summary, "lines": [1]}],
                "decisions": [_item(one) | {"architectural": False} for one in of_kind("DEC")],
                "actions": [_item(one) | {"owner": one.owner, "due": one.due} for one in of_kind("ACT")],
                "questions": [_item(one) for one in of_kind("QST")],
            }
        case "RequirementsReply":
            return {"requirements": [_item(one) | {"type": "functional"} for one in of_kind("REQ")]}
        case "ClosuresReply":
            numbers = {id: n for n, id in shown("Item").items()}
            settled = [_claim(one) | {"item": numbers[one.closes]} for one in of_kind("CLS") if one.closes]
            return {"settled": settled, "discussed": []}
        case "EvidenceReply":
            agreed = {"verdict": "agreed", "reason": "", "repeats": 0, "part_of": 0}
            return {"judgements": [agreed | {"draft": n} for n in shown("Draft")]}
        case "PriorityReply":
            levels = {n: history.drafts[id].priority for n, id in shown("Draft").items()}
            return {"rankings": [{"draft": n, "level": level, "reason": ""} for n, level in levels.items()]}
        case "ComparisonReply":
            earlier = {id: [{"record": n, "verdict": "contradicts"}] for n, id in shown("Record").items()}
            replaced = {n: history.drafts[id].supersedes for n, id in shown("Draft").items()}
            return {
                "drafts": [{"draft": n, "matches": earlier[id] if id else []} for n, id in replaced.items()]
            }
        case "TicketReply":
            text = next(one.text for one in history.drafts.values() if one.text in request.user)
            return {"title": text.removesuffix("."), "criteria": [text]}
        case "AffectedReply":
            return {"affected": []}
        case "MatchReply":
            return {"same": 0}
    raise LookupError(f"The project has no scripted {request.title}.")


def _claim(draft: Draft) -> Json:
    return {"text": draft.text, "lines": draft.lines, "later": [], "unclear": ""}


def _item(draft: Draft) -> Json:
    return _claim(draft) | {"weight": draft.weight}
