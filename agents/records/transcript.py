"""What was said, as numbered lines. Models cite the numbers; the words always come from here."""

import datetime as dt
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from operator import not_
from typing import Annotated, Protocol, Self

from pydantic import BaseModel, Field

from agents.text import clipped, clock
from agents.text.credentials import kinds_in, masked, masked_lines
from agents.text.figures import Source

THREAD = "slack"
"""The format of a transcript that was read from a thread."""

FROM_NOTES = "from notes, not speech"
"""The label of whatever rests on notes."""

FromNotes = Annotated[bool, Field(exclude_if=not_)]
"""Whether something is, or rests on, notes. It is written out only if so, to keep stored hashes true."""

_NAMES_A_SECRET = re.compile(r"(?i)(pass(word|wd|phrase|code)|pwd?|secret|token|key)$")


class Line(BaseModel, frozen=True):
    """One line of a transcript, about a sentence long.

    Times are seconds into the meeting; None is unknown.
    """

    n: int
    speaker: str | None
    start: float | None
    end: float | None
    text: str
    from_notes: FromNotes = False


class Evidence(BaseModel, frozen=True):
    """A copy of a line, so that a record keeps its quote after the transcript is erased."""

    line: int
    speaker: str | None
    start: float | None
    end: float | None
    quote: str
    from_notes: FromNotes = False


class Attributed(Protocol):
    """A line, or a quote of one."""

    @property
    def speaker(self) -> str | None: ...
    @property
    def from_notes(self) -> bool: ...


def credited(words: Attributed, unknown: str = "Unknown speaker") -> str:
    """Return whose words they are. Those of notes are nobody's, even if they stand under a name."""
    name = clipped(words.speaker or "", 60)
    if words.from_notes:
        return f"From notes ({name})" if name else "From notes"
    return name or unknown


class Masked(BaseModel, frozen=True):
    """A credential that was masked, as its owner is told of it."""

    kind: str
    where: str

    def __str__(self) -> str:
        return f"{self.kind}, in {self.where}"


class Transcript(BaseModel, frozen=True):
    """What was said, in lines that are numbered from 1 without gaps.

    The title and date are those the file itself states. Credentials are masked as it is made, and as one that
    an earlier release stored is loaded.
    """

    format: str
    lines: tuple[Line, ...]
    title: str | None = None
    date: dt.date | None = None
    day_without_year: tuple[int, int] | None = None
    """The month and the day, if the file states no year."""
    notes: bool = False
    """Whether the lines are notes about the meeting, by a person or a tool, and not the words spoken."""
    partial: bool = False
    """Whether its source knows of a part of the meeting that it has no words for."""
    file_hash: str | None = Field(default=None, exclude=True)
    """Set if a model may have been asked for the file's layout, so that the meeting is charged for that."""
    masked: tuple[Masked, ...] | None = None
    """What was found. Leave it out: it marks a transcript that needs no second search."""

    def model_post_init(self, context: object, /) -> None:
        if self.masked is None:
            lines, found = _masked_speech(self.lines)
            in_title = [Masked(kind=kind, where="the title") for kind in kinds_in(self.title or "")]
            title = self.title and masked(self.title)
            vars(self).update(lines=lines, title=title, masked=(*in_title, *found))
        if self.notes:
            vars(self).update(lines=tuple(one.model_copy(update={"from_notes": True}) for one in self.lines))

    @classmethod
    def of_message(cls, speaker: str, text: str) -> Self:
        """Return one message as a transcript of one line."""
        return cls(format=THREAD, lines=(Line(n=1, speaker=speaker, start=None, end=None, text=text),))

    @property
    def speakers(self) -> list[str]:
        return list(dict.fromkeys(line.speaker for line in self.lines if line.speaker))

    @cached_property
    def figures(self) -> Source:
        """All that was said, for checking a statement's figures."""
        return Source(" ".join(line.text for line in self.lines), self.speakers)

    def cite(self, numbers: Iterable[int]) -> tuple[Evidence, ...]:
        """Return evidence for those of the lines that exist, in the order given."""
        lines = [self.lines[n - 1] for n in dict.fromkeys(numbers) if 1 <= n <= len(self.lines)]
        return tuple(
            Evidence(
                line=line.n,
                speaker=line.speaker,
                start=line.start,
                end=line.end,
                quote=line.text,
                from_notes=self.notes,
            )
            for line in lines
        )

    def around(self, numbers: Iterable[int], before: int, after: int) -> list[Line]:
        """Return the given lines and their neighbours, once each and in order."""
        wanted = {near for n in numbers for near in range(n - before, n + after + 1)}
        return [self.lines[n - 1] for n in sorted(wanted) if 1 <= n <= len(self.lines)]

    def find(self, words: str) -> list[int]:
        """Return the lines on which these words are first said, whatever their case and punctuation."""
        wanted = _words(words)
        said = [(word, line.n) for line in self.lines for word in _words(line.text)]
        for start in range(len(said) if wanted else 0):
            passage = said[start : start + len(wanted)]
            if [word for word, _ in passage] == wanted:
                return list(dict.fromkeys(n for _, n in passage))
        return []


def masked_quotes(evidence: Sequence[Evidence]) -> tuple[Evidence, ...]:
    """Mask the quotes that an earlier release stored. They are read together, as a key may run over two."""
    in_order = sorted(evidence, key=lambda one: one.line)
    quotes, found = masked_lines([one.quote for one in in_order])
    if not found:
        return tuple(evidence)
    return tuple(one.model_copy(update={"quote": quotes[in_order.index(one)]}) for one in evidence)


def _masked_speech(lines: Sequence[Line]) -> tuple[tuple[Line, ...], list[Masked]]:
    """Mask the credentials in the lines, and say where each was.

    Each speaker's lines are searched as one text, as a key may run on past someone's interruption.
    """
    places: defaultdict[str | None, list[int]] = defaultdict(list)
    for place, line in enumerate(lines):
        places[line.speaker].append(place)
    result, found = list(lines), list[tuple[int, str]]()
    for speaker, own in places.items():
        name = speaker and masked(speaker)
        found += [(own[0], kind) for kind in kinds_in(speaker or "")]
        # In typed notes, "Password: …" reads as a speaker and their words.
        label = f"{name}: " if name and _NAMES_A_SECRET.search(name) else ""
        texts, kinds = masked_lines([label + lines[place].text for place in own])
        found += [(own[index], kind) for index, kind in kinds]
        for place, text in zip(own, texts, strict=True) if kinds or name != speaker else ():
            result[place] = lines[place].model_copy(
                update={"speaker": name, "text": text.removeprefix(label)}
            )
    ordered = sorted(dict.fromkeys(found), key=lambda one: one[0])
    return tuple(result), [Masked(kind=kind, where=_place_of(result[place])) for place, kind in ordered]


def _place_of(line: Line) -> str:
    about = (line.speaker and clipped(line.speaker, 60), None if line.start is None else clock(line.start))
    return f"line {line.n}" + (f" ({said})" if (said := ", ".join(filter(None, about))) else "")


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", text.casefold())
