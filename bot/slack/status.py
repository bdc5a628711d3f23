"""The message that heads a run's thread: what to do next, the meeting's date, and how far the steps are."""

from collections import Counter
from collections.abc import Sequence

from agents.meeting import Meeting
from bot.engine.amend import addable
from bot.engine.budget import spent
from bot.engine.run import STOPPED, Check, Run
from bot.engine.sheets import Sheet
from bot.slack import blocks as b
from bot.slack.blocks import Block, Message
from bot.store.tables import CallRow, StepRow
from bot.text import day

STEPS_SHOWN = 20
MARKS = {"queued": "⏳", "running": "⏳", "paused": "⏸️", "done": "✅", "skipped": "➖", "failed": "❌"}


def status(run: Run, sheets: Sequence[Sheet]) -> Message:
    subject, headline = run.read(run.subject), lead(run, sheets)
    face = subject.card()
    about = "  ·  ".join((run.subject.name, b.clip(face.text, 200), *face.labels))
    if run.row.state == "forgotten":
        return Message(headline, [b.section(b.plain(headline))])
    blocks = [b.rich(b.paragraph(b.words(headline, "bold"), b.words(f"\n{about}")))]
    if isinstance(subject, Meeting):
        blocks.append(_date(run, subject))
    steps = [_progress(run, step) for step in run.steps()[-STEPS_SHOWN:]]
    if not _working(run) and (cost := spent(run.session, CallRow.run_id == run.row.id)):
        steps.append(f"Cost: ${max(cost, 0.01):.2f}")
    if steps:
        blocks.append(b.context(b.plain("    ".join(steps))))
    return Message(f"{headline} {about}", [*blocks, *b.actions(*_buttons(run))])


def lead(run: Run, sheets: Sequence[Sheet]) -> str:
    """One line that starts with what the reader must do."""
    cards = [sheet.row for sheet in sheets if not isinstance(sheet.record, Check)]
    states = Counter(row.state for row in cards)
    stopped = sum(step.state in STOPPED for step in run.steps())
    match run.row.state:
        case "forgotten":
            kept = b.counted(states["approved"], "approved record stays", "approved records stay")
            return f"🗑️ {run.subject.name} is forgotten: its transcript and drafts are erased. {kept}."
        case "waiting":
            return "✋ Press Start to have this read. Its uploader can't start a run here."
        case "cancelled":
            return "⏸️ Cancelled. Nothing more runs unless someone presses Resume."
    if stopped:
        return f"❗ {b.counted(stopped, 'step needs', 'steps need')} you: see below."
    if _working(run):
        return "⏳ Working on it. Cards will appear in this thread."
    if states["open"]:
        return f"👉 Review {b.counted(states['open'], 'card')} in this thread."
    if states["approved"] or states["rejected"]:
        return f"✅ All reviewed: {states['approved']} approved, {states['rejected']} rejected."
    return "Nothing to review: no cards came of this."


def _working(run: Run) -> bool:
    return any(step.state in ("queued", "running") for step in run.steps())


def _date(run: Run, meeting: Meeting) -> Block:
    text = f"Held on {day(meeting.date)}."
    if meeting.date_assumed:
        text = f"Date assumed: {day(meeting.date)}. Pick the day it was held: deadlines count from it."
    picker = {"type": "datepicker", "action_id": "date", "initial_date": meeting.date.isoformat()}
    # A picker has no value of its own to carry the run's id.
    return b.section(b.plain(text), picker) | {"block_id": str(run.row.id)}


def _progress(run: Run, step: StepRow) -> str:
    made = [row for row in run.made_by(step.leg_id, step.name) if row.state != "retired"]
    detail = ""
    if step.state == "skipped":
        detail = ": not run"
    elif step.state == "done" and step.says:
        detail = f": {b.clip(step.says, 60)}"
    elif step.state == "done" and not made:
        detail = ": none"
    elif step.state == "done" and any(row.offline for row in made):
        detail = " (offline)"
    return f"{MARKS.get(step.state, '❓')} {run.title(step)}{detail}"


def _buttons(run: Run) -> list[Block]:
    if run.row.state != "active":
        label = "Start" if run.row.state == "waiting" else "Resume"
        return [b.button(label, "resume", run.row.id, style="primary")]
    if _working(run):
        return [b.button("Cancel", "cancel", run.row.id)]
    add = [b.button("Add a missed item", "add", run.row.id)] if addable(run) else []
    return [*add, *([b.button("Redo a step", "redo", run.row.id)] if redoable(run) else [])]


def redoable(run: Run) -> list[StepRow]:
    return [step for step in run.steps() if step.agent and step.state in ("done", "skipped", "failed")]
