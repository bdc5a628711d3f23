"""Reads the project's code for an approved requirement: the files that it bears on, and any reason for doubt.

Code picks the first excerpts, and the model may ask for more a fixed number of times. Nothing is run.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from pydantic import BaseModel, Field

from agents.base import Capabilities, Checker, Context, Failure, NothingToDo
from agents.meetings.material import glossary, numbered
from agents.records import Ref
from agents.records.code_reading import CodeNote, CodeReading
from agents.records.requirement import Requirement
from agents.records.ticket import CodeFile, Ticket
from agents.records.transcript import Line
from agents.repositories.code_excerpts import CodeExcerpts, Snapshot
from agents.text import clipped, counted
from agents.text.markdown import flat
from agents.text.terms import FILLERS, folded

CALLS = 3
FIRST_ROOM, MORE_ROOM = 20_000, 12_000
"""The characters of code in the first call, and those that each later call may add."""
WORDS, SEARCHES, READS = 24, 6, 4
MAX_FILES, MAX_CLAIMS = 5, 2
LINES_SAID, NEARBY = 6, 3
"""How many of a requirement's quotes are read, and the lines on each side of one."""
QUOTE = 160
GUESTS = "No code is shown in a channel with guests."


class Place(BaseModel):
    path: str = Field(description="Exactly as the excerpts or the outline give it.")
    first: int
    last: int


class Built(BaseModel):
    place: Place = Field(description="The one to three lines that show it best.")
    reason: str


class Untrue(BaseModel):
    said: int = Field(description="The number of the transcript's line that makes the claim.")
    place: Place = Field(description="The one to three lines that show otherwise.")
    reason: str


class CodeReply(BaseModel):
    search: list[str] = Field(description="To see more first: plain text to look for, in any case.")
    read: list[Place] = Field(description="To see more first: lines to open.")
    files: list[str] = Field(description="The paths that the work bears on, the most important first.")
    built: Built | None = Field(description="Usually null.")
    untrue: list[Untrue] = Field(description="Usually empty.")

    @property
    def cited(self) -> list[Place]:
        return [one.place for one in (self.built, *self.untrue[:MAX_CLAIMS]) if one]


class CodeReader(Checker[Ticket, CodeNote | CodeReading]):
    name = "code_reader"
    group = "project"
    title = "Code"
    produces = (CodeNote, CodeReading)
    checks = (Ticket,)
    also_reads = (Requirement,)
    optional = True
    without_key = "not checked"
    tier = "standard"
    most_tokens = 12_000
    reply = CodeReply

    def takes(self, subject: object, has: Capabilities) -> bool:
        return has.repository

    def run(self, subject: object, ctx: Context) -> Sequence[CodeNote | CodeReading]:
        assert isinstance(subject, Requirement)
        if ctx.project.has_guests:
            raise NothingToDo(GUESTS)
        if not (code := CodeExcerpts(_snapshots(ctx))).files:
            raise NothingToDo
        reading = _Reading(subject, _said(subject, ctx), code, ctx)
        reply = reading.ask()
        files, warnings = reading.files(reply), reading.warnings(reply)
        source = ctx.step.source.id
        for ticket in ctx.step.so_far(Ticket):
            if ticket.record.source == source and not ticket.approved_by:
                # It is about the requirement, so rewording the ticket leaves it true.
                return [CodeNote(about=Ref(id=ticket.ref.id, hash=""), files=files, warnings=warnings)]
        alone = CodeReading(source=source, statement=subject.text, files=files, warnings=warnings)
        return [alone] if files else []


def _snapshots(ctx: Context) -> list[Snapshot]:
    repositories = {name: ctx.project.repository(name) for name in ctx.project.repositories}
    return [
        Snapshot(name, repository, repository.latest().commit, f"{name}/" * (len(repositories) > 1))
        for name, repository in repositories.items()
    ]


def _said(requirement: Requirement, ctx: Context) -> list[Line]:
    """Return the quotes and their neighbours, as how things work today is often said just before the wish."""
    quoted = [one.line for one in requirement.evidence[:LINES_SAID]]
    return ctx.run.transcript.around(quoted, NEARBY, NEARBY) if quoted else []


def _stems(text: str) -> list[str]:
    """Return the start of each word, which its other forms and names in code are likely to share."""
    words = (word for word in re.findall(r"[^\W\d_]{3,}", folded(text)) if word not in FILLERS)
    return [re.sub(r"(?<=\w{4})(?:ies|ied|ing|e[ds]?|[sy])$", "", word)[:7] for word in words]


@dataclass(frozen=True)
class _Reading:
    requirement: Requirement
    said: Sequence[Line]
    code: CodeExcerpts
    ctx: Context

    def ask(self) -> CodeReply:
        """Ask until the model wants to see no more, or the calls are used up."""
        self.code.search(self._first_words(), FIRST_ROOM)
        looked: list[str] = []
        for left in reversed(range(CALLS)):
            reply = self.ctx.ask(
                CodeReply,
                statement=flat(self.requirement.text),
                transcript=numbered(self.said),
                glossary=glossary(self.ctx),
                outline=self.code.outline,
                excerpts=str(self.code),
                looked=looked,
                looks_left=left,
                remarks=[flat(remark.text) for remark in self.ctx.step.remarks],
            )
            unseen = [place for place in reply.cited if not self._quote(place)]
            if not (reply.search or reply.read or unseen):
                return reply
            if left:
                looked += self._look(reply.search, [*unseen, *reply.read])
        raise Failure(f"Claude had not seen enough of it after {CALLS} calls.")

    def files(self, reply: CodeReply) -> tuple[CodeFile, ...]:
        """Return the files that exist. One that a warning cites comes first, and links to the line."""
        lines = {place.path: place.first for place in reversed(reply.cited)}
        labels = dict.fromkeys((*(place.path for place in reply.cited), *reply.files))
        found = [(label, *self.code.files[label]) for label in labels if label in self.code.files]
        return tuple(
            CodeFile(
                repository=at.name, label=label, url=at.repository.link(at.commit, path, lines.get(label))
            )
            for label, at, path in found[:MAX_FILES]
        )

    def warnings(self, reply: CodeReply) -> tuple[str, ...]:
        warnings = [f"Seems to be built already. {self._cite(reply.built)}"] if reply.built else []
        said = {line.n: line for line in self.said}
        for claim in reply.untrue[:MAX_CLAIMS]:
            if not (line := said.get(claim.said)):
                raise Failure("Claude doubted a line of the meeting that it was not shown.")
            who = "The notes say" if line.from_notes else f"{line.speaker or 'Someone'} said"
            words = f"{who} “{clipped(line.text, QUOTE)}”"
            warnings.append(f"{words} The code differs. {self._cite(claim)}")
        return tuple(warnings)

    def _first_words(self) -> dict[str, float]:
        """Return the words to search for: the statement's, and then at half their weight the quotes'."""
        stated = _stems(self.requirement.text)
        quoted = (stem for one in self.requirement.evidence for stem in _stems(one.quote))
        return {
            word: 1 if word in stated else 0.5 for word in list(dict.fromkeys((*stated, *quoted)))[:WORDS]
        }

    def _look(self, searches: Sequence[str], places: Sequence[Place]) -> list[str]:
        """Add what the model has asked to see, and return what it is told of each request."""
        words = [word for one in searches[:SEARCHES] if (word := _printable(one).lower())]
        room, places = MORE_ROOM // 2 if words and places else MORE_ROOM, places[:READS]
        told = []
        for place in places:
            self.code.read(place.path, place.first, place.last, room // len(places))
            outcome = "opened" if self._quote(place) else "no such lines, or they can't be shown"
            told.append(f"{_printable(place.path)}, from line {place.first}: {outcome}")
        holders = self.code.search(dict.fromkeys(words, 1), room)
        told += [f"“{word}”: in {counted(n, 'file')}" for word, n in holders.items()]
        return [flat(one) for one in told]

    def _quote(self, place: Place) -> str:
        """Return the words on these lines, as far as they have been shown. The first must have been."""
        rows = self.code.shown(place.path)
        cited = (rows[n] for n in sorted(rows) if n == place.first or place.first < n <= place.last)
        return clipped(" ".join(cited), QUOTE) if place.first in rows else ""

    def _cite(self, doubt: Built | Untrue) -> str:
        place = doubt.place
        return f"{place.path}, line {place.first}: “{self._quote(place)}” {clipped(doubt.reason)}".strip()


def _printable(text: str) -> str:
    return "".join(filter(str.isprintable, text))[:QUOTE].strip()


code_reader = CodeReader()
