"""The rules that stand in for Claude: sentences whose wording alone marks them as settled."""

import re
from dataclasses import dataclass
from typing import Literal

from agents.meeting import MAX_STATEMENT
from agents.requirements.claims import clipped
from agents.transcript import Evidence, Transcript

Kind = Literal["requirement", "decision", "action", "question"]

RULES: tuple[tuple[Kind, str], ...] = (
    ("decision", r"we('ve| have)? (decided|agreed)|let's go with"),
    ("action", r"i('ll| will) (send|write|open|update|look into)"),
    ("requirement", r"must|has to"),
    ("question", r"open question"),
)


@dataclass(frozen=True)
class Found:
    kind: Kind
    text: str
    evidence: tuple[Evidence, ...]
    owner: str | None = None
    due: str | None = None


def find(transcript: Transcript) -> list[Found]:
    found = []
    for line in transcript.lines:
        if kind := next((kind for kind, pattern in RULES if says(pattern, line.text)), None):
            found.append(Found(kind, clipped(line.text, MAX_STATEMENT), transcript.cite([line.n])))
    return found


def says(pattern: str, text: str) -> str | None:
    """The first whole words of the text that match."""
    match = re.search(rf"\b(?:{pattern})\b", text.replace("’", "'"), re.IGNORECASE)
    return match[0] if match else None


def is_architectural(text: str) -> bool:
    return bool(says(r"architecture|database|schema|protocol|framework|queue|service|storage|api", text))
