"""A meeting's thread: its status message, its minutes, the checks, and then the cards to decide on."""

from typing import get_args

from agents.records.item import MAX_STATEMENT, Item
from agents.records.meeting import Meeting, MeetingType
from agents.records.requirement import Requirement
from agents.text import day
from bot.engine.editable import addable, has_type
from bot.engine.run import Run
from bot.slack import blocks as b
from bot.slack import modals, status
from bot.slack.blocks import Block, Message
from bot.slack.forms import field, menu, text_box
from bot.slack.layouts import Layout
from bot.slack.masked_notice import masked_notice
from bot.slack.parts import STATUS, Part, Parts


class MeetingLayout(Layout):
    def messages(self) -> Parts:
        run, kinds = self.run, self.kinds()
        items = [kind for kind in kinds if issubclass(kind, Item)]
        parts = {STATUS: Part(self.status())} | masked_notice(run)
        for kind in kinds:
            if kind not in items:
                parts |= self.pages(kind)
        parts |= self.checks()
        for item in sorted(items, key=lambda kind: kind not in run.routing.gates):
            add = b.button(f"Add a missed {item.kind}", "add", run.row.id, item.kind)
            parts |= self.pages(item, [add] if item in addable(run) else [], wait=True)
        return parts | self.stops() | self.news() | self.stale_notices()

    def status(self) -> Message:
        run, meeting = self.run, self.run.read(self.run.subject)
        assert isinstance(meeting, Meeting)
        pickers = [_date_picker(run, meeting), *([_type_picker(run, meeting)] if has_type(run) else [])]
        return status.message(run, self.headline(), [*pickers, *status.progress(run)], self.run_buttons())

    def run_buttons(self) -> list[Block]:
        run = self.run
        may_add = run.row.state == "active" and not run.working() and addable(run)
        add = [b.button("Add a missed item", "add", run.row.id)] if may_add else []
        return [*add, *super().run_buttons()]


def add_form(run: Run, kind: str | None) -> Block:
    kinds = {known.kind: known.kind.capitalize() for known in addable(run)}
    hint = "A few words, exactly as the transcript has them. They become the card's quote."
    blocks = [
        field("kind", "Kind", menu(kinds, kind)),
        field("text", "Statement", text_box(multiline=True, limit=MAX_STATEMENT)),
        field("said", "Words that were said", text_box(limit=300), optional=True, hint=hint),
    ]
    return modals.form("Add a missed item", "Add", "add", (run.row.id,), blocks)


def _date_picker(run: Run, meeting: Meeting) -> Block:
    text = f"Held on {day(meeting.date)}."
    if meeting.date_assumed:
        text = f"Date assumed: {day(meeting.date)}. Pick the day it was held: deadlines count from it."
    picker = {"type": "datepicker", "action_id": "date", "initial_date": meeting.date.isoformat()}
    # A picker has no value of its own to carry the run's id.
    return b.section(b.plain(text), picker) | {"block_id": str(run.row.id)}


def _type_picker(run: Run, meeting: Meeting) -> Block:
    text = f"Read as a {meeting.type} meeting"
    text += "." if Requirement in addable(run) else ", so no requirements are drafted."
    picker = menu({kind: kind.capitalize() for kind in get_args(MeetingType)}, meeting.type)
    # Slack goes on showing what a person picked for as long as the block keeps its id.
    block_id = f"{run.row.id} {meeting.type}"
    return b.section(b.plain(text), picker | {"action_id": "type"}) | {"block_id": block_id}
