"""What was said, as numbered lines. Models cite the numbers; the words always come from here."""

import datetime as dt
import re
from collections.abc import Iterable

from pydantic import BaseModel


class Line(BaseModel, frozen=True):
    """About a sentence. Times are seconds into the meeting; None is unknown."""

    n: int
    speaker: str | None
    start: float | None
    end: float | None
    text: str


class Evidence(BaseModel, frozen=True):
    """A copy of a line, so that a record keeps its quote after the transcript is erased."""

    line: int
    speaker: str | None
    start: float | None
    end: float | None
    quote: str


class Transcript(BaseModel, frozen=True):
    """Lines are numbered from 1, without gaps. The title and date are those the file itself states."""

    format: str
    lines: tuple[Line, ...]
    title: str | None = None
    date: dt.date | None = None

    @property
    def speakers(self) -> list[str]:
        return list(dict.fromkeys(line.speaker for line in self.lines if line.speaker))

    def cite(self, numbers: Iterable[int]) -> tuple[Evidence, ...]:
        """Evidence for those of the lines that exist, in the order given."""
        lines = [self.lines[n - 1] for n in dict.fromkeys(numbers) if 1 <= n <= len(self.lines)]
        return tuple(
            Evidence(line=line.n, speaker=line.speaker, start=line.start, end=line.end, quote=line.text)
            for line in lines
        )

    def around(self, numbers: Iterable[int], before: int, after: int) -> list[Line]:
        """The given lines and their neighbours, once each and in order."""
        wanted = {near for n in numbers for near in range(n - before, n + after + 1)}
        return [self.lines[n - 1] for n in sorted(wanted) if 1 <= n <= len(self.lines)]

    def find(self, words: str) -> list[int]:
        """The lines on which these words are first said, whatever their case and punctuation."""
        wanted = _words(words)
        said = [(word, line.n) for line in self.lines for word in _words(line.text)]
        for start in range(len(said) if wanted else 0):
            passage = said[start : start + len(wanted)]
            if [word for word, _ in passage] == wanted:
                return list(dict.fromkeys(n for _, n in passage))
        return []


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", text.casefold())
