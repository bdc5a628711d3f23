"""A synthetic meeting, and a model that streams replies of a realistic size at a realistic pace."""

import json
import random
import re
import threading
import time

from agents.text import clock
from evals.messages_api import Calls, Json, MessagesApi, Request
from evals.messages_api.answers import THINKING

FIRST_TOKEN_SECONDS = 1
TOKENS_PER_SECOND = 60

LINES_AN_HOUR = 720
SPEAKERS = ("Ada Example", "Bo Sample", "Cleo Mockford", "Dev Standin")
VOCABULARY = (
    "we should the export it that is to and a of you think queue release so then before migration for client "
    "review not this with schema but can test error maybe really need on customer change what have deploy"
)
REQUIREMENTS, DECISIONS, ACTIONS, QUESTIONS = 8, 6, 6, 2


def transcript(seed: int, hours: float = 1) -> bytes:
    """Return a meeting as WebVTT, at about 150 words a minute."""
    chance, cues = random.Random(seed), ["WEBVTT"]
    for n in range(int(LINES_AN_HOUR * hours)):
        times = " --> ".join(f"{clock(second):0>5}.000" for second in (n * 5, n * 5 + 4))
        cues.append(f"{times}\n{chance.choice(SPEAKERS)}: {sentence(chance, chance.randint(3, 22))}")
    return "\n\n".join(cues).encode()


class Model:
    def __init__(self, one_at_a_time: bool = False, scale: float = 1) -> None:
        self.seconds: dict[str, float] = {}
        """What the latest reply of each kind took."""
        self._one_at_a_time, self._scale = one_at_a_time, scale
        self._free_at, self._lock = 0.0, threading.Lock()

    def serving(self) -> MessagesApi:
        # The stand-in's few words of thinking count as part of the first second.
        first = FIRST_TOKEN_SECONDS - len(THINKING) / 4 / TOKENS_PER_SECOND
        return MessagesApi(
            self, first_token_seconds=first * self._scale, tokens_per_second=TOKENS_PER_SECOND / self._scale
        )

    def __call__(self, request: Request) -> Calls | str:
        if "answer" in request.tools:
            return Calls(("answer", {}))
        reply = json.dumps(_reply(request))
        self.seconds[request.title] = seconds = self._seconds(reply)
        if self._one_at_a_time:
            with self._lock:
                begins = max(self._free_at, time.monotonic())
                self._free_at = begins + seconds
            time.sleep(max(0, begins - time.monotonic()))
        return reply

    def _seconds(self, text: str) -> float:
        return (FIRST_TOKEN_SECONDS + len(text) / 4 / TOKENS_PER_SECOND) * self._scale


def _reply(request: Request) -> Json:
    chance = random.Random(request.title + request.user)
    lines = len(re.findall(r"(?m)^\[\d+\] ", request.user))
    drafts = [{"draft": int(n), "reason": ""} for n in re.findall(r"(?m)^Draft (\d+) ", request.user)]

    def claims(count: int, **fields: object) -> list[Json]:
        return [
            {"lines": [n, n + 1, n + 2], "later": [lines], "text": sentence(chance, 24), "unclear": ""}
            | fields
            for n in (chance.randint(1, lines - 2) for _ in range(count))
        ]

    def items(count: int, **fields: object) -> list[Json]:
        return claims(count, weight="key", **fields)

    match request.title:
        case "MinutesReply":
            return {
                "decisions": items(DECISIONS, architectural=False),
                "actions": items(ACTIONS, owner=SPEAKERS[0], due=""),
                "questions": items(QUESTIONS),
                "summary": [{"text": sentence(chance, 20), "lines": [n]} for n in (1, lines)],
                "title": sentence(chance, 4),
            }
        case "RequirementsReply":
            return {"requirements": items(REQUIREMENTS, type="functional")}
        case "EvidenceReply":
            return {
                "judgements": [draft | {"verdict": "agreed", "repeats": 0, "part_of": 0} for draft in drafts]
            }
        case "ComparisonReply":
            return {"drafts": [{"draft": draft["draft"], "matches": []} for draft in drafts]}
        case "ClosuresReply":
            return {"settled": claims(1, item=1), "discussed": []}
        case "TicketReply":
            return {"title": sentence(chance, 8), "criteria": [sentence(chance, 16)]}
        case "MatchReply":
            return {"same": 1}
        case "ClarifierReply":
            return {"understood": sentence(chance, 24), "question": sentence(chance, 12)}
        case _:
            return {"rankings": [draft | {"level": "P1"} for draft in drafts]}


def sentence(chance: random.Random, words: int) -> str:
    return " ".join(chance.choices(VOCABULARY.split(), k=words)).capitalize() + "."
