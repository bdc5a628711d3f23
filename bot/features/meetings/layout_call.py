"""Asks the model how a file is laid out. No run exists yet, so the call is charged to its meeting later."""

import time
from dataclasses import dataclass

from pydantic import BaseModel

from agents.base import Stopped, Unavailable, Unworkable
from agents.prompting.template import Prompt
from bot.engine.budget import LONGEST_CALL, CallMeter
from bot.engine.core import Engine
from bot.store.calls import midnight, settle_abandoned, spent
from bot.store.tables import CallRow
from bot.transcripts.layout import Layout

MOST_TOKENS = 4000


class FileLayout(BaseModel):
    """The file's layout, or null if it holds no turns of speech."""

    layout: Layout | None


def describe_layout(engine: Engine, sample: str, file_hash: str) -> Layout | None:
    """Return the layout, or None if there is none or no key. Raises Failure if the call can't be made."""
    if not engine.claude:
        return None
    prompt, meter = Prompt.load("requirements", "layout"), _FileMeter(engine, file_hash)

    def alive() -> bool:
        return not engine.closing.is_set()

    try:
        return engine.claude.ask(
            "quick", prompt, {"rows": sample}, FileLayout, meter, alive, MOST_TOKENS
        ).layout
    except Stopped:
        raise Unavailable("The bot is restarting.") from None
    except Unworkable:
        return None


@dataclass(frozen=True)
class _FileMeter(CallMeter):
    """Holds the call to the day's budget. It saves no reply, as there is no run to erase it with."""

    file_hash: str

    @property
    def agent(self) -> str:
        return "layout"

    def recall(self, key: str) -> None:
        return None

    def remember(self, key: str, reply: str) -> None:
        pass

    def reserve(self, model: str, usd: float) -> int:
        today = CallRow.at >= midnight()
        with self.engine.database.write() as session:
            settle_abandoned(session, today, CallRow.at < time.time() - LONGEST_CALL)
            self.require_left_today(session, usd)
            if spent(session, today) + usd > self.engine.settings.config.budgets.day_usd:
                raise Unavailable("Other calls have reserved the rest of today's budget.")
            call = CallRow(file_hash=self.file_hash, model=model, usd=usd)
            session.add(call)
            session.flush()
            return call.id
