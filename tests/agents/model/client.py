"""The model client under test, with a reply type, a prompt, and a meter that records its calls."""

from typing import Literal

from pydantic import BaseModel, Field

from agents.model import DEFAULT_MODELS, Access, Claude
from agents.prompting.template import Prompt

KEY = "dummy-key-123"
SAID = "We will ship the quince importer."
PROMPT = Prompt("List what was decided.\n<!-- material -->\n{{ transcript }}\n")


class Item(BaseModel):
    text: str
    priority: Literal["P0", "P1"]
    line: int = Field(ge=1)


class Items(BaseModel):
    items: list[Item]


GOOD = {"items": [{"text": "Ship the importer", "priority": "P1", "line": 1}]}
BAD = {"items": [{"text": SAID, "priority": "P1", "line": 0}]}


class RecordingMeter:
    def __init__(self):
        self.replies = {}
        self.reserved = []
        self.settled = []

    def recall(self, key):
        return self.replies.get(key)

    def remember(self, key, reply):
        self.replies[key] = reply

    def reserve(self, model, usd):
        assert len(self.settled) == len(self.reserved), "the attempt before was not settled"
        self.reserved.append(usd)
        return len(self.reserved)

    def note(self, reservation, usage):
        pass

    def settle(self, reservation, usage):
        assert reservation == len(self.reserved) == len(self.settled) + 1
        self.settled.append(usage)


class Client:
    """A Claude client that retries without pausing."""

    def __init__(self, url, *, key=KEY, models=DEFAULT_MODELS, workspace_id=None, access=None, **options):
        self.meter = RecordingMeter()
        access = access or Access(
            anthropic_api_key=key, anthropic_base_url=url, anthropic_workspace_id=workspace_id
        )
        self.claude = Claude(access, models, **{"retry_pause": 0, **options})

    def ask(self, transcript=SAID, *, tier="standard", prompt=PROMPT, reply=Items):
        return self.claude.ask(tier, prompt, {"transcript": transcript}, reply, self.meter)


def in_turn(*answers):
    """Return a responder that gives each answer once, and the last one from then on."""
    left = list(answers)
    return lambda request: left.pop(0) if len(left) > 1 else left[0]
