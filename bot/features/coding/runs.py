"""Starts the run that gives a coding agent's request its card."""

import datetime as dt
import logging

from agents.interfaces.memory import named_outside_slack
from agents.records.agent_question import AgentQuestion
from agents.records.minutes import Decision
from agents.records.suggestion import Suggestion
from agents.records.transcript import Transcript
from bot.engine import control
from bot.engine.core import Engine
from bot.features.coding.requests import AgentRequest, origin_of
from bot.store.tables import UNASKED, RunRow

log = logging.getLogger(__name__)


def start(engine: Engine, key: str, request: AgentRequest) -> None:
    """Start it once, unless its sender has left the channel while it waited."""
    outsider = named_outside_slack(request.by)
    if not (outsider or engine.frontend.can_see(request.by, request.channel)):
        log.warning("Dropped %s, as its sender is no longer in %s", key, request.channel)
        return
    sender = outsider or engine.frontend.name_of(request.by)
    # Slack is asked about whoever started a run, and knows nobody at the command line.
    row = RunRow(
        origin=origin_of(request.id), channel=request.channel, started_by=UNASKED if outsider else request.by
    )
    if request.kind == "question":
        control.start_once(engine, row, AgentQuestion(text=request.text, sender=sender))
    else:
        _propose(engine, row, request, sender)


def _propose(engine: Engine, row: RunRow, request: AgentRequest, sender: str) -> None:
    subject = Suggestion(
        title=f"Proposed by a coding agent for {sender}", date=dt.datetime.now(dt.UTC).date()
    )
    message = Transcript.of_message(f"Coding agent for {sender}", request.reason)
    draft = Decision(text=request.text, evidence=message.cite([1]), architectural=request.architectural)
    control.start_with_draft(engine, row, subject, message, draft)
