"""The pieces of a status message, which heads a run's thread: what to do next, and how its steps stand."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence

from agents.text import counted, dollars
from bot.engine.run import STOPPED, WORKING, Check, Run
from bot.queries.checklist import checklist
from bot.slack import blocks as b
from bot.slack.blocks import Block, Message
from bot.store.calls import cost_of
from bot.store.tables import StepRow

STEPS_SHOWN = 25
OUTAGES_SHOWN = 3
OUTAGE = "⏳ Waiting for an outage to pass. It will go on by itself."


def message(run: Run, headline: str, details: Sequence[Block], buttons: Sequence[Block]) -> Message:
    """Put a status message together. That of a forgotten run, or of a standing record, says less."""
    subject = run.read(run.subject)
    card = subject.card()
    if run.row.state == "forgotten":
        return Message(headline, [b.section(b.plain(headline))])
    if subject.auto_updated:
        points = (b.paragraph(b.words(point)) for point in card.points)
        return Message(card.text, [b.rich(b.paragraph(b.words(card.text, "bold")), *points)])
    about = "  ·  ".join((run.subject.name, b.clip(card.text, 200), *card.labels))
    blocks = [b.rich(b.paragraph(b.words(headline, "bold"), b.words(f"\n{about}")))]
    if not run.row.thread:
        blocks.append(b.context(b.ours(f"Asked for by <@{run.row.started_by}>.")))
    return Message(f"{headline} {about}", [*blocks, *details, *outage_notes(run), *b.actions(*buttons)])


def inactive_headline(run: Run) -> str | None:
    """Return the headline of a run that is forgotten, cancelled or not started, or None if it is active."""
    match run.row.state:
        case "forgotten":
            kept = counted(_card_states(run)["approved"], "approved record stays", "approved records stay")
            return f"🗑️ {run.subject.name} is forgotten: its words and drafts are erased. {kept}."
        case "waiting":
            return "✋ Press Start to have this read. Its uploader can't start a run here."
        case "cancelled":
            return "⏸️ Cancelled. Nothing more runs unless someone presses Resume."
    return None


def review_headline(run: Run) -> str:
    """Return the headline of an active run whose cards are all there is to act on."""
    states, waiting = _card_states(run), len(run.waits_at)
    if stopped := sum(step.state in STOPPED for step in run.steps()):
        return f"❗ {counted(stopped, 'step needs', 'steps need')} you: see below."
    if run.working() and not blocked_by_outage(run):
        return "⏳ Working on it. Cards will appear in this thread."
    if run.working(run.first_leg.id) or (run.working() and not waiting):
        return OUTAGE
    if waiting:
        return f"👉 Review {counted(waiting, 'card')} in this thread."
    if states["open"]:
        return "✅ Nothing waits for you. What is still open holds nothing up."
    if states["approved"] or states["rejected"]:
        return f"✅ All reviewed: {states['approved']} approved, {states['rejected']} rejected."
    return "Nothing to review: no cards came of this."


def _card_states(run: Run) -> Counter[str]:
    """Count the cards in each state. A stale card can't be approved, so it does not count as open."""
    return Counter(
        row.state
        for row in run.records.values()
        if not (isinstance(record := run.read(row), Check) or record.auto_updated or record.quiet)
        if not (row.state == "open" and run.stale(row))
    )


def step_lines(run: Run, with_cost: bool, brief: Collection[int] = ()) -> list[str]:
    lines = list(checklist(run, brief))[-STEPS_SHOWN:]
    if with_cost and (cost := cost_of(run.session, run.row.id)):
        lines.append(f"Cost: {dollars(cost)}")
    return lines


def progress(run: Run) -> list[Block]:
    """Draw the steps on one small line, with the cost once they have finished."""
    lines = step_lines(run, with_cost=not run.working())
    return [b.context(b.plain("    ".join(lines)))] if lines else []


def blocked_by_outage(run: Run) -> bool:
    """Return whether every unfinished step is waiting for a failing service."""
    return all(step.waiting and step.says for step in run.steps() if step.state in WORKING)


def outages(run: Run) -> list[str]:
    """Return a line for each failing service, with the steps that wait for it."""
    titles = defaultdict(list)
    for step in run.steps():
        if step.waiting and step.says:
            titles[step.says.partition("\n")[0]].append(run.title(step))
    return [
        b.clip(f"⏳ {cause} I will keep trying, for up to a day: {', '.join(steps)}.", 500)
        for cause, steps in titles.items()
    ]


def outage_notes(run: Run) -> list[Block]:
    return [b.context(b.plain(line)) for line in outages(run)[:OUTAGES_SHOWN]]


def start_button(run: Run, *value: str) -> Block:
    label = "Start" if run.row.state == "waiting" else "Resume"
    return b.button(label, "resume", run.row.id, *value, style="primary")


def cancel_button(run: Run) -> Block:
    return b.button("Cancel", "cancel", run.row.id)


def redoable(run: Run) -> list[StepRow]:
    steps = (
        step for step in run.steps() if not (run.in_background(run.legs[step.leg_id]) or run.dropped(step))
    )
    return [step for step in steps if step.agent and step.state in ("done", "skipped", "declined", "failed")]
