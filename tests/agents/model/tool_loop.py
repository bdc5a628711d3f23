"""The tool loop under test, with a few tools over files in memory, and a checkpoint."""

import json
from typing import Literal

from pydantic import BaseModel

from agents.model import LoopLimits
from agents.prompting.template import Prompt
from agents.tools import Finished, Halt, Misuse, Progress, tool
from evals.messages_api import Calls

PROMPT = Prompt("Do the task with the tools.\n<!-- material -->\n{{ task }}\n")
FINISH = Calls(("finish", {"summary": "Done"}))


class Read(BaseModel):
    """Read a file."""

    path: str
    line: int | None = None


class Write(BaseModel):
    """Write a file."""

    path: str
    text: str


class Change(BaseModel):
    path: str
    kind: Literal["create", "modify"]


class Finish(BaseModel):
    """End the work."""

    summary: str
    changes: tuple[Change, ...] = ()


class GiveUp(BaseModel):
    """Stop, and say why."""

    cause: str


def read(path):
    return Calls(("read", {"path": path}))


def write(path, text="text"):
    return Calls(("write", {"path": path, "text": text}))


class MemoryCheckpoint:
    def __init__(self):
        self.saved = {}
        self.said = []
        self.wanted = True

    def load(self, key):
        return self.saved.get(key)

    def save(self, key, body):
        self.saved[key] = body

    def discard(self, key):
        self.saved.pop(key, None)

    def steering(self):
        return list(self.said)

    def alive(self):
        return self.wanted


class ToolLoop(Progress):
    """Runs the loop. Each conversation starts from the same files, as it would in a new work folder."""

    def __init__(self, client):
        self.client = client
        self.checkpoint = MemoryCheckpoint()
        self.base = {"a": "alpha", "b": "beta"}
        self.used = []
        self.on_use = lambda arguments: None

    def converse(self, task="Add the importer.", *, tier="standard", turns=30, minutes=5, repeats=4):
        self.files = dict(self.base)
        tools = [
            tool("read", Read, self._use),
            tool("write", Write, self._use),
            tool("finish", Finish, self._use),
            tool("give_up", GiveUp, self._use),
        ]
        limits = LoopLimits(turns, minutes, repeats)
        claude, meter = self.client.claude, self.client.meter
        return claude.converse(tier, PROMPT, {"task": task}, tools, meter, self.checkpoint, limits, self)

    def save(self):
        return json.dumps(self.files)

    def restore(self, saved):
        self.files = json.loads(saved)

    def _use(self, arguments):
        self.used.append(arguments)
        self.on_use(arguments)
        match arguments:
            case Read(path=path) if path not in self.files:
                raise Misuse(path and f"There is no file {path}.")
            case Read(path=path):
                return self.files[path]
            case Write(path=path, text=text):
                self.files[path] = text
                return "Written."
            case GiveUp(cause=cause):
                raise Halt(cause)
        return Finished(arguments)


def last_words(request):
    """Return what the last turn says outside its tool results."""
    return [block["text"] for block in request.body["messages"][-1]["content"] if block["type"] == "text"]
