"""Gives drafts ids made from their meeting, which collide with neither another branch's nor the bot's."""

import re
from collections import Counter
from collections.abc import Iterable

from agents.records import Record, short_hash
from agents.records.minutes import Closure, Minutes
from agents.records.transcript import Transcript
from bot.cli.drafting import Draft, ProcessedMeeting
from bot.engine.core import Engine
from bot.routes import ROUTING
from bot.store.tables import CounterRow


def transcript_hash(transcript: Transcript) -> str:
    """Return a hash of the words, which does not depend on the file's name or format."""
    return short_hash([(line.speaker, line.text) for line in transcript.lines])[:8]


def id_of(kind: type[Record], result: ProcessedMeeting, hash: str) -> str:
    return f"{kind.prefix}-{result.date:%Y%m%d}-{hash}"


def reserve(engine: Engine, ids: Iterable[str]) -> None:
    """Move the engine's counters past these ids, so that no draft gets the id of one of the bot's files."""
    numbered = (found for id in ids if (found := re.fullmatch(r"([A-Z]+)-(\d{1,9})", id)))
    highest = dict(sorted((found[1], int(found[2])) for found in numbered))
    with engine.database.write() as session:
        for prefix, number in highest.items():
            counter = session.get(CounterRow, prefix)
            session.merge(CounterRow(prefix=prefix, last=max(number, counter.last if counter else 0)))


class LastingIds:
    """Replaces the numbered id of each draft that one command makes with its lasting one."""

    def __init__(self) -> None:
        self._lasting: dict[str, str] = {}

    def apply(self, result: ProcessedMeeting, hash: str) -> ProcessedMeeting:
        lists = {"overview": result.overview, "items": result.items, "set_aside": result.set_aside}
        counts: Counter[str] = Counter()
        for entry in (entry for entries in lists.values() for entry in entries):
            counts[entry.kind] += 1
            number = "" if entry.kind == Minutes.kind else f"-{counts[entry.kind]}"
            self._lasting[entry.id] = id_of(ROUTING.kinds[entry.kind], result, hash) + number
        return result.model_copy(update={key: list(map(self._renamed, old)) for key, old in lists.items()})

    def _renamed(self, entry: Draft) -> Draft:
        changes = {
            "id": self._lasting[entry.id],
            # Any other statement is the meeting's, and an id in it is one that somebody said.
            "text": self._within(entry.text) if entry.kind == Closure.kind else entry.text,
            "warnings": tuple(map(self._within, entry.warnings)),
            "reason": entry.reason and self._within(entry.reason),
            "relations": [one.model_copy(update={"id": self._within(one.id)}) for one in entry.relations],
        }
        return entry.model_copy(update=changes)

    def _within(self, text: str) -> str:
        return re.sub(r"\b[A-Z]+-\d+\b(?!-)", lambda found: self._lasting.get(found[0], found[0]), text)
