"""The pickers that correct a meeting's date and its kind."""

from typing import get_args

from agents.records.meeting import MeetingType
from agents.records.requirement import Requirement
from agents.text import day
from bot.engine.editable import addable, has_type
from bot.engine.run import Run
from bot.features.meetings.recaps import meeting_of
from bot.slack import blocks as b
from bot.slack.blocks import Block
from bot.slack.forms import menu


def pickers(run: Run) -> list[Block]:
    meeting = meeting_of(run)
    text = f"Held on {day(meeting.date)}."
    if meeting.date_assumed:
        text = f"Date assumed: {day(meeting.date)}. Pick the day it was held: deadlines count from it."
    dates = b.section(b.plain(text), _date_picker(run)) | {"block_id": str(run.row.id)}
    return [dates, _type_picker(run)] if has_type(run) else [dates]


def date_question(run: Run) -> list[Block]:
    """Ask whether the assumed date is right. Picking the same day may send nothing, hence a button."""
    held = meeting_of(run).date
    question = b.plain(f"⚠️ Was it held on {day(held)}? The marked deadlines count from that.")
    row = b.actions(b.button("Yes", "date confirm", run.row.id, held), _date_picker(run))
    return [b.section(question), row[0] | {"block_id": str(run.row.id)}]


def _date_picker(run: Run) -> Block:
    """Return the picker. It has no value of its own, so its block's id must be the run's."""
    return {"type": "datepicker", "action_id": "date", "initial_date": meeting_of(run).date.isoformat()}


def _type_picker(run: Run) -> Block:
    meeting = meeting_of(run)
    text = f"Read as a {meeting.type} meeting"
    text += "." if Requirement in addable(run) else ", so no requirements are drafted."
    picker = menu({kind: kind.capitalize() for kind in get_args(MeetingType)}, meeting.type)
    # Slack goes on showing what a person picked for as long as the block keeps its id.
    block_id = f"{run.row.id} {meeting.type}"
    return b.section(b.plain(text), picker | {"action_id": "type"}) | {"block_id": block_id}
