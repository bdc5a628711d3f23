"""Meetings in Slack: shared transcripts, logged decisions, and agents tried on pasted text."""

import datetime as dt

from agents.records.meeting import Discussion, History, Meeting, describe
from agents.records.suggestion import Suggestion
from bot import transcripts
from bot.engine.run import Refused
from bot.features.meetings.slack import (
    buttons,
    discussions,
    glossary,
    hints,
    history,
    offers,
    rename,
    share,
    uploads,
)
from bot.features.meetings.slack.layout import layout_of
from bot.features.meetings.slack.suggestion_layout import SuggestionLayout
from bot.service import Delivery
from bot.slack.api import Payload
from bot.slack.feature import SlackFeature
from bot.slack.services import SlackServices
from bot.slack.shortcuts import Shortcut
from bot.slack.trials import Trial
from bot.slack.uploads import store


def _on_message(services: SlackServices, message: Payload, _: str) -> None:
    # The file_shared event that comes with it has neither the thread nor the comment.
    store(services, message["channel"], message)
    hints.on_message(services, message)


def _try_agent(services: SlackServices, trial: Trial) -> None:
    try:
        transcript = transcripts.read(trial.text.encode(), asked=True)
    except transcripts.Unreadable as why:
        raise Refused(str(why)) from None
    today = dt.datetime.now(services.members.users.get(trial.service.user).zone).date()
    meeting = describe(transcript, "Pasted text", "", today)
    if services.engine.routing.starts_from(trial.agent) is Discussion:
        meeting = Discussion(**dict(meeting), chosen=tuple(line.n for line in transcript.lines))
    trial.service.submit_meeting(meeting, transcript, Delivery(origin=f"trial {trial.origin}"), trial.agent)


SLACK = SlackFeature(
    layouts={Meeting: layout_of, History: history.HistoryLayout, Suggestion: SuggestionLayout},
    events={"message": _on_message},
    shortcuts=[
        Shortcut(
            "read_transcript",
            "Read as a transcript",
            "Draft minutes and cards from this file",
            uploads.on_shortcut,
        ),
        Shortcut(
            "log_decision", "Log a decision", "Turn this thread into a decision card", discussions.on_shortcut
        ),
    ],
    help={
        135: "`/countersign glossary`  see or remove the misheard terms that this channel has corrected",
        210: "If I passed over a file, choose *Read as a transcript* in its message's menu.",
        220: "To put what a thread decided on record, choose *Log a decision* in the same menu.",
    },
    verbs={"glossary": glossary.command},
    after_edit=glossary.offer,
    trials={Meeting: _try_agent, Discussion: _try_agent},
    handlers=[uploads.HANDLER, discussions.HANDLER, share.HANDLER, hints.HANDLER],
    buttons=buttons.BUTTONS
    | {
        "share": share.BUTTON,
        "rename": rename.BUTTON,
        history.REVIEW: history.BUTTON,
        offers.ACTION: offers.BUTTON,
    },
    forms=buttons.FORMS | {"rename": rename.FORM},
)
