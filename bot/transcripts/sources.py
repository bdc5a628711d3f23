"""Where transcripts come from. The contract is in tests/integrations/test_transcript_source.py."""

import os
import sys
from pathlib import Path
from typing import Protocol

from agents.records.transcript import Transcript
from agents.text.credentials import masked
from bot import transcripts
from bot.transcripts import Unreadable

STANDARD_INPUT = "-"


class Missing(Unreadable):
    """The source has nothing under that reference, and never will."""


class TranscriptSource(Protocol):
    """A place that holds transcripts, each under a reference such as a file's id or a recording's.

    A reference is a string, so that an event can store it until the transcript is read. A source that is
    down, or whose transcript is not ready yet, raises a passing fault, and the event is tried again.
    """

    def name(self, reference: str) -> str:
        """Return what people call it. A meeting's title and date may be taken from this."""

    def read(self, reference: str, asked: bool) -> Transcript:
        """Return the transcript, or raise Unreadable. If a person `asked` for it, notes count as speech."""


class LocalFiles:
    """Files on this machine, by their paths."""

    def __init__(self, describe: transcripts.Describe | None = None) -> None:
        self._describe = describe

    def name(self, reference: str) -> str:
        if reference == STANDARD_INPUT:
            return "standard input"
        return masked(os.fsencode(reference).decode(errors="replace"))

    def read(self, reference: str, asked: bool) -> Transcript:
        try:
            with sys.stdin.buffer if reference == STANDARD_INPUT else Path(reference).open("rb") as file:
                data = file.read(transcripts.MAX_BYTES + 1)
        except FileNotFoundError as error:
            raise Missing(error.strerror) from None
        except OSError as error:
            raise Unreadable(error.strerror) from None
        return transcripts.read(data, asked, self._describe)
