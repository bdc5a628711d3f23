"""The message that heads a run's thread: what to do next, the meeting's date and kind, and its steps."""

from collections import Counter
from collections.abc import Sequence
from typing import get_args

from agents.records.meeting import Meeting, MeetingType
from agents.requirements.requirement_extractor import Requirement
from agents.text import counted, day, dollars
from bot.engine.amend import addable, has_type
from bot.engine.budget import cost_of
from bot.engine.card_views import CardView
from bot.engine.checklist import checklist
from bot.engine.run import STOPPED, WORKING, Check, Run
from bot.engine.walk import undermined
from bot.features.pulls import messages, verdicts
from bot.slack import blocks as b
from bot.slack import waiting
from bot.slack.blocks import Block, Message
from bot.slack.forms import menu
from bot.store.tables import StepRow

STEPS_SHOWN = 25
WAITING = "⏳ Waiting for an outage to pass. It will go on by itself."


def status(run: Run, card_views: Sequence[CardView]) -> Message:
    subject, headline = run.read(run.subject), lead(run, card_views)
    face = subject.card()
    about = "  ·  ".join((run.subject.name, b.clip(face.text, 200), *face.labels))
    if run.row.state == "forgotten":
        return Message(headline, [b.section(b.plain(headline))])
    if pull := verdicts.pull_of(run):
        return messages.head(run, pull, headline, _buttons(run))
    if subject.standing:
        return Message(face.text, [b.rich(b.paragraph(b.words(face.text, "bold")), *map(_line, face.points))])
    blocks = [b.rich(b.paragraph(b.words(headline, "bold"), b.words(f"\n{about}")))]
    if not run.row.thread:
        blocks.append(b.context(b.ours(f"Asked for by <@{run.row.started_by}>.")))
    if isinstance(subject, Meeting):
        blocks += [_date(run, subject), *([_type(run, subject)] if has_type(run) else [])]
    steps = list(checklist(run))[-STEPS_SHOWN:]
    if (run.long or not run.working()) and (cost := cost_of(run.session, run.row.id)):
        steps.append(f"Cost: {dollars(cost)}")
    if steps:
        blocks.append(
            b.section(b.plain("\n".join(steps))) if run.long else b.context(b.plain("    ".join(steps)))
        )
    return Message(f"{headline} {about}", [*blocks, *waiting.notes(run), *b.actions(*_buttons(run))])


def _line(text: str) -> Block:
    return b.paragraph(b.words(text))


def lead(run: Run, card_views: Sequence[CardView]) -> str:
    """One line that starts with what the reader must do."""
    cards = [
        card_view.row
        for card_view in card_views
        if not (isinstance(card_view.record, Check) or card_view.record.standing)
    ]
    # A stale card can't be approved, so it is nothing to review.
    states = Counter(row.state for row in cards if row.state != "open" or not run.stale(row))
    stopped = sum(step.state in STOPPED for step in run.steps())
    if pull := verdicts.pull_of(run):
        return messages.lead(run, pull)
    match run.row.state:
        case "forgotten":
            kept = counted(states["approved"], "approved record stays", "approved records stay")
            return f"🗑️ {run.subject.name} is forgotten: its words and drafts are erased. {kept}."
        case "waiting":
            return "✋ Press Start to have this read. Its uploader can't start a run here."
        case "cancelled":
            return "⏸️ Cancelled. Nothing more runs unless someone presses Resume."
    if run.long:
        return _lead_of_task(run)
    if stopped:
        return f"❗ {counted(stopped, 'step needs', 'steps need')} you: see below."
    if run.working() and not _all_wait(run):
        return "⏳ Working on it. Cards will appear in this thread."
    if run.working(run.first_leg.id) or (run.working() and not states["open"]):
        return WAITING
    if states["open"]:
        return f"👉 Review {counted(states['open'], 'card')} in this thread."
    if states["approved"] or states["rejected"]:
        return f"✅ All reviewed: {states['approved']} approved, {states['rejected']} rejected."
    return "Nothing to review: no cards came of this."


def _all_wait(run: Run) -> bool:
    """Whether every unfinished step is waiting for a failing service."""
    return all(step.waiting and step.says for step in run.steps() if step.state in WORKING)


def _lead_of_task(run: Run) -> str:
    """Its flags hold nothing up, so they are not what the reader must do."""
    if news := [run.read(row) for row in run.records.values() if run.read(row).news]:
        return news[-1].card().text
    if source := run.stale(run.subject):
        return f"⏸️ On hold, as {source} is no longer as it was. See the thread."
    if stopped := [run.title(step) for step in run.steps() if step.state in STOPPED]:
        return f"❗ {stopped[0]} needs you: see the thread."
    if run.working():
        return WAITING if _all_wait(run) else "⏳ Working on it. Reply in the thread to steer."
    if rejected := next(filter(None, (undermined(run, step) for step in run.steps())), None):
        return f"🚫 Stopped, as {rejected.name} was rejected. Redo its step, or reopen it."
    if run.waits_at:
        return f"👉 Review {run.waits_at[0].name} in the thread. Nothing goes on until it is approved."
    if any(row.gate and row.state == "rejected" and run.read(row).key for row in run.records.values()):
        return "🚫 The plan was rejected, so nothing more is written."
    if any(step.agent is None and step.state == "done" for step in run.steps()):
        return "✅ Ready for a person to review: see the end of the thread."
    return "Finished, with nothing to push."


def _date(run: Run, meeting: Meeting) -> Block:
    text = f"Held on {day(meeting.date)}."
    if meeting.date_assumed:
        text = f"Date assumed: {day(meeting.date)}. Pick the day it was held: deadlines count from it."
    picker = {"type": "datepicker", "action_id": "date", "initial_date": meeting.date.isoformat()}
    # A picker has no value of its own to carry the run's id.
    return b.section(b.plain(text), picker) | {"block_id": str(run.row.id)}


def _type(run: Run, meeting: Meeting) -> Block:
    text = f"Read as a {meeting.type} meeting"
    text += "." if Requirement in addable(run) else ", so no requirements are drafted."
    kinds = menu({one: one.capitalize() for one in get_args(MeetingType)}, meeting.type)
    # Slack goes on showing what a person picked for as long as the block keeps its id.
    return b.section(b.plain(text), kinds | {"action_id": "type"}) | {
        "block_id": f"{run.row.id} {meeting.type}"
    }


def start_button(run: Run) -> Block:
    shown = [run.subject.hash] if run.read(run.subject).changes_outside else []
    label = "Start" if run.row.state == "waiting" else "Resume"
    return b.button(label, "resume", run.row.id, *shown, style="primary")


def _buttons(run: Run) -> list[Block]:
    if run.row.state != "active":
        return [start_button(run)]
    cancel = b.button("Cancel", "cancel", run.row.id)
    if run.working():
        return [cancel]
    add = [b.button("Add a missed item", "add", run.row.id)] if addable(run) else []
    redo = [b.button("Redo a step", "redo", run.row.id)] if redoable(run) else []
    return [*add, *redo, *([cancel] if run.long and run.unfinished else [])]


def redoable(run: Run) -> list[StepRow]:
    steps = (
        step for step in run.steps() if not (run.in_background(run.legs[step.leg_id]) or run.dropped(step))
    )
    return [step for step in steps if step.agent and step.state in ("done", "skipped", "declined", "failed")]
