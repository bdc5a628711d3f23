"""Reads the transcripts that a command is given."""

from functools import partial
from pathlib import Path

from agents.records.transcript import Transcript
from bot.cli.errors import configured, say
from bot.transcripts import Unreadable
from bot.transcripts.layout import Layout
from bot.transcripts.sources import LocalFiles


def name_of(file: Path) -> str:
    return LocalFiles().name(str(file))


def load(file: Path) -> Transcript | None:
    """Return the file's transcript, or say why it has none."""
    try:
        return LocalFiles(partial(_layout, name_of(file))).read(str(file), asked=True)
    except Unreadable as fault:
        say(f"countersign: {name_of(file)}: {fault}")
        return None


def _layout(name: str, sample: str, file_hash: str) -> Layout | None:
    with configured() as settings:
        if not settings.has_claude:
            return None
        # These are slow to import, and few files come this far.
        from agents.base import Failure
        from bot.cli.terminal import engine_for
        from bot.features.meetings.layout_call import describe_layout

        say(f"{name}: asking Claude for its layout…")
        with engine_for(settings) as engine:
            try:
                return describe_layout(engine, sample, file_hash)
            except Failure as failure:
                say(f"countersign: {name}: going on with no layout, so with no speakers. {failure}")
                return None
