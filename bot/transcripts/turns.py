"""The turns of speech that every layout's reader returns."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import Enum, auto


class Kind(Enum):
    """How a turn came to end, which says whether its last sentence may go on in a later turn."""

    CAPTION = auto()  # Cut by a machine, anywhere.
    TYPED = auto()  # Mostly whole, though often with no full stop.
    MESSAGE = auto()  # Always whole.


@dataclass(slots=True)
class Turn:
    """A cue, a message or a paragraph of one speaker."""

    speaker: str | None
    rows: list[str] = field(default_factory=list)
    start: float | None = None
    end: float | None = None
    kind: Kind = Kind.CAPTION
    utterance: str | None = None

    @property
    def text(self) -> str:
        return "\n".join(self.rows)


@dataclass(frozen=True, slots=True)
class ParsedFile:
    """A file's turns.

    `header` is the rows above them, and `certain` is false if other files share the layout. They are
    `doubtful` if they show signs of a misread.
    """

    format: str
    turns: Sequence[Turn]
    header: Sequence[str] = ()
    certain: bool = True
    notes: bool = False
    doubtful: bool = False
