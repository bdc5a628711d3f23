"""Who may ask, and how often. Asking changes nothing, so it needs no approver, but it costs money."""

import time

from agents.interfaces.activity import DAY
from agents.knowledge.answerer import MAX_QUESTION
from agents.records.inquiry import Inquiry
from agents.text import counted
from bot.engine.run import Refused
from bot.features.ask import threads
from bot.service import Service
from bot.store.tables import RunRow

NO_CHANNEL = (
    "I answer from the channels that we are both in, and none of them has a meeting yet. Join your team's "
    "channel, or add me to it with /invite @Countersign and drop a transcript there."
)


def require_answerable(service: Service, question: str) -> None:
    """Raise Refused unless the viewer may ask this now."""
    if len(question) > MAX_QUESTION:
        raise Refused(f"A question may have {MAX_QUESTION:,} characters, and that has {len(question):,}.")
    if service.viewer.channel:
        service.require_presence()
    elif not service.visibility.projects:
        raise Refused(NO_CHANNEL)
    budgets = service.engine.settings.config.budgets
    allowed = budgets.guest_questions if service.is_guest else budgets.questions
    if _asked_in_a_day(service) >= allowed:
        limit = f"I answer {counted(allowed, 'question')} of yours in 24 hours, so ask again later."
        raise Refused(
            f"{limit if allowed else 'I take no questions from you.'} /countersign list still works."
        )


def _asked_in_a_day(service: Service) -> int:
    theirs = RunRow.started_by == service.user, RunRow.started_at > time.time() - DAY
    with service.engine.database.read() as session:
        return len(threads.subjects(session, [Inquiry.kind], *theirs))
