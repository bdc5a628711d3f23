"""How much of a tool loop's input the cache can serve, as Claude reads its way through our own source."""

import random
from collections.abc import Iterator, Sequence
from pathlib import Path

from pydantic import BaseModel

import agents
from agents.model import DEFAULT_MODELS, Claude, LoopLimits, Usage
from agents.prompting.template import Prompt
from agents.tools import Finished, tool
from evals.messages_api import Calls, MessagesApi, Request
from evals.speed.row import Row

TURNS = 20
TARGET = 0.85
SOURCE = Path(agents.__file__).parent
PROMPT = Prompt("Read what you need, then finish.\n<!-- material -->\n{{ files | join('\\n') }}")
"""Far shorter than an agent's, which is the harder case: a prompt repeats in every turn."""


class Read(BaseModel):
    """Read a file."""

    path: str


class Finish(BaseModel):
    """End the work."""


class UsageLog:
    """A meter that allows everything."""

    def __init__(self) -> None:
        self.turns: list[Usage] = []

    def recall(self, key: str) -> None: ...

    def remember(self, key: str, reply: str) -> None: ...

    def reserve(self, model: str, usd: float) -> int:
        return len(self.turns)

    def note(self, reservation: int, usage: Usage) -> None: ...

    def settle(self, reservation: int, usage: Usage) -> None:
        self.turns.append(usage)


class NoCheckpoint:
    """A checkpoint that keeps nothing, and has no steering."""

    def load(self, key: str) -> None: ...

    def save(self, key: str, body: str) -> None: ...

    def discard(self, key: str) -> None: ...

    def steering(self) -> Sequence[str]:
        return ()

    def alive(self) -> bool:
        return True


def prefix() -> Iterator[Row]:
    files = sorted(str(path.relative_to(SOURCE)) for path in SOURCE.rglob("*.py"))
    chance, log = random.Random(0), UsageLog()

    def answer(request: Request) -> Calls:
        if request.turn == TURNS - 1:
            return Calls(("finish", {}))
        return Calls(*(("read", {"path": path}) for path in chance.sample(files, chance.randint(1, 3))))

    tools = [
        tool("read", Read, lambda read: (SOURCE / read.path).read_text("utf-8")),
        tool("finish", Finish, Finished),
    ]
    with MessagesApi(answer) as api:
        claude, limits = Claude(api.access, DEFAULT_MODELS), LoopLimits(TURNS, 5, TURNS)
        claude.converse("standard", PROMPT, {"files": files}, tools, log, NoCheckpoint(), limits)
    repeated = sum(turn.cache_read_tokens for turn in log.turns)
    total = sum(request.input_tokens for request in api.requests)
    yield Row(
        f"Share of a tool loop's input that repeats a marked prefix, over {len(api.requests)} turns",
        f"{repeated:,} / {total:,} = {repeated / total:.1%}",
        f"at least {TARGET:.0%}",
        repeated >= TARGET * total,
    )
