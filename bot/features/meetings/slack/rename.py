"""Rename: the form in which a person corrects a meeting's title."""

from agents.records.meeting import MAX_TITLE
from bot.features.meetings.recaps import meeting_of
from bot.features.meetings.title import rename
from bot.service import Permission
from bot.slack import modals
from bot.slack.blocks import Block
from bot.slack.forms import field, text_box
from bot.slack.interactions import ModalButton, RunClick, RunForm, RunSubmission


def _draw(click: RunClick) -> Block:
    with click.service.view(click.run) as run:
        box = field("title", "Title", text_box(meeting_of(run).title, limit=MAX_TITLE))
    return modals.form("Rename the meeting", "Save", "rename", (click.run.id,), [box])


def _save(form: RunSubmission) -> None:
    rename(form.service, form.run, form.values["title"] or "")


BUTTON = ModalButton(Permission.APPROVE, _draw)
FORM = RunForm(Permission.APPROVE, _save)
