"""What a run's messages should say, beside what the ledger knows them to say."""

from dataclasses import dataclass
from typing import Self

from sqlalchemy import select
from sqlalchemy.orm import Session

from bot.engine.run import Run
from bot.slack.attachments import is_file
from bot.slack.parts import Part
from bot.slack.thread import thread
from bot.store.tables import IntentRow, RunRow


@dataclass(frozen=True)
class ThreadSnapshot:
    run: RunRow
    parts: dict[str, Part]
    drawn: dict[str, IntentRow]

    @classmethod
    def of(cls, run: Run) -> Self:
        return cls(run.row, thread(run), drawn_of(run.session, run.row.id))

    def outdated(self) -> list[str]:
        """The messages to post, update or delete, in order."""
        right = {
            name
            for name, intent in self.drawn.items()
            if intent.receipt
            and name in self.parts
            and (is_file(intent) or self.parts[name].message.hash == intent.content)
        }
        return [name for name in self.parts | self.drawn if name not in right]


def key_of(run: int, part: str) -> str:
    """A message's key in the ledger."""
    return f"slack {run} {part}"


def drawn_of(session: Session, run: int) -> dict[str, IntentRow]:
    prefix, intents = key_of(run, ""), session.scalars(select(IntentRow).filter_by(run_id=run))
    return {intent.key.removeprefix(prefix): intent for intent in intents if intent.key.startswith(prefix)}
