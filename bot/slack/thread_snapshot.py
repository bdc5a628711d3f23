"""What a run's messages should say at one version of the run, beside what the ledger says they do."""

from dataclasses import dataclass, replace
from typing import Self

from sqlalchemy import bindparam, select
from sqlalchemy.orm import Session

from bot.slack.attachments import is_file
from bot.slack.layouts import Layout
from bot.slack.parts import APART, STATUS, Parts, addressee
from bot.store.runs import message_key
from bot.store.tables import IntentRow, RunRow

_VERSION_AND_INTENTS = (
    select(RunRow.version, IntentRow).outerjoin(IntentRow).where(RunRow.id == bindparam("run"))
)


@dataclass(frozen=True)
class ThreadSnapshot:
    run: RunRow
    parts: Parts
    intents: dict[str, IntentRow]
    """The ledger's rows for the run's messages, by part name."""

    @classmethod
    def of(cls, layout: Layout, notices: Parts) -> Self:
        _, intents = _read_ledger(layout.run.session, layout.run.row.id)
        return cls(layout.run.row, layout.messages() | notices | layout.direct_messages(), intents)

    def refreshed(self, session: Session) -> Self | None:
        """Read the ledger again without drawing again, or return None if the run has changed."""
        version, intents = _read_ledger(session, self.run.id)
        return replace(self, intents=intents) if version == self.run.version else None

    def outdated(self) -> list[str]:
        """Return the names of the messages to post, update or delete, in order."""
        return [name for name in self.parts | self.intents if not self.posted(name) or self.differs(name)]

    def posted(self, name: str) -> IntentRow | None:
        """Return the ledger's row for a message that is known to be in Slack."""
        intent = self.intents.get(name)
        return intent if intent and intent.receipt else None

    def differs(self, name: str) -> bool:
        """Return whether a message is in Slack, and must be updated or deleted. A file is never updated."""
        intent, part = self.posted(name), self.parts.get(name)
        return bool(intent and not (part and (is_file(intent) or part.message.hash == intent.content)))

    def is_progress(self, name: str) -> bool:
        """Return whether the message only says how the run stands, so that its update can wait."""
        return name == STATUS and not (name in self.parts and self.parts[name].has_results)

    def channel(self, name: str) -> str:
        """Return where a message goes: to the run's channel, or to a conversation with one person."""
        return to.conversation if (to := addressee(name)) else self.run.channel

    def parent(self, name: str) -> str | None:
        """Return the timestamp of the message under which this one goes, or None for the channel."""
        if addressee(name):
            return None
        if self.run.thread or name == STATUS or name.startswith(APART):
            return self.run.thread
        return head.receipt if (head := self.intents.get(STATUS)) else None


def _read_ledger(session: Session, run: int) -> tuple[int | None, dict[str, IntentRow]]:
    """Return the run's version, and its messages' rows."""
    prefix, rows = message_key(run, ""), session.execute(_VERSION_AND_INTENTS, {"run": run}).all()
    messages = (intent for _, intent in rows if intent and intent.key.startswith(prefix))
    return rows[0].version if rows else None, {one.key.removeprefix(prefix): one for one in messages}
