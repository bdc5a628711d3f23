"""The form in which someone answers. Its draft is stored nowhere until they submit it."""

import datetime as dt
import logging
import time
from collections.abc import Mapping, Sequence

from agents.text import clipped
from agents.text import day as named
from bot.features.standups import drafts, turns
from bot.features.standups.routine import BLOCKED, Routine
from bot.features.standups.slack import member_sync, reminders
from bot.slack import blocks as b
from bot.slack import modals
from bot.slack.blocks import Block
from bot.slack.forms import field, text_box
from bot.slack.interactions import Submission
from bot.slack.services import SlackServices
from bot.store.tables import BlockerRow, ParticipantRow

log = logging.getLogger(__name__)

CALLBACK = "standup answers"
TITLE = "Stand-up"
ANSWER = 2000
CLEARED = "cleared"
MAX_CHECKBOXES = 10
"""The most that Slack allows in one field."""


def save(form: Submission) -> None:
    services, channel, user = form.services, form.service.channel, form.service.user
    date, opened_in = form.value
    day = dt.date.fromisoformat(date)
    routine, person = member_sync.require_participant(services, channel, user)
    cleared = [int(blocker_id) for blocker_id in (form.values.get(CLEARED) or "").split(",") if blocker_id]
    turns.submit(services.engine, routine, person, day, form.values, cleared)
    late = time.time() >= routine.closes(day)
    when = (
        f"is in the summary of {named(day)}"
        if late
        else f"is posted on {reminders.cutoff_for(routine, person, day)}"
    )
    if opened_in == "dm":
        reminders.request_redraw(services, channel, user, day, answered_in="dm")
    else:
        reminders.request_redraw(services, channel, user, day, f"Saved. Your answer {when}.", "channel")


def answer_form(
    services: SlackServices, routine: Routine, person: ParticipantRow, day: dt.date, in_dm: bool
) -> Block:
    """Return the form, filled with the person's earlier answer or else with a draft."""
    turn = turns.begin(services.engine, routine, person, day)
    texts: Mapping[str, str] = turn.answers
    note = "Saving replaces your earlier answer."
    if turn.state != "answered":
        try:
            texts = drafts.draft(services.engine, routine, person, turn.day)
            has_draft = any(texts.get(key) for key in turn.questions)
            note = "This is a draft, from your tickets, pull requests and actions. " * has_draft
        except Exception as error:
            log.error("Could not draft a stand-up for %s: %r", person.user, error)
            note = "❌ I couldn't look up your tickets, pull requests and actions, so there is no draft. "
        note += "Nothing is posted unless you submit it."
    hints = {BLOCKED: "A blocker is listed first, at every stand-up, until it is cleared."}
    blocks = [
        b.section(b.ours(f"For <#{turn.channel}>, {named(turn.day)}. {note}")),
        *(
            field(key, question, text_box(texts.get(key), True, ANSWER), optional=True, hint=hints.get(key))
            for key, question in turn.questions.items()
        ),
        *_blocker_checkboxes(turns.blockers_of(services.engine, person, before=turn.day)),
    ]
    return modals.form(
        TITLE, "Submit", CALLBACK, (turn.channel, turn.day, "dm" if in_dm else "channel"), blocks
    )


def _blocker_checkboxes(blockers: Sequence[BlockerRow]) -> list[Block]:
    options = [
        {"text": b.plain(clipped(blocker.text, 75)), "value": str(blocker.id)}
        for blocker in blockers[:MAX_CHECKBOXES]
    ]
    boxes, hint = {"type": "checkboxes", "options": options}, "The others stay listed."
    return [field(CLEARED, "Which of your blockers are cleared?", boxes, True, hint)] if options else []
