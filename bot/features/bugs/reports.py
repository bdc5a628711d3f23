"""Starts the triage of a complaint, with what the bot itself had said in that thread."""

from collections.abc import Sequence

from sqlalchemy import select

from agents.code.runner_output import sanitised
from agents.records import short_hash
from agents.records.bug_report import Report, ReportedRun, ShownCard
from agents.records.meeting import Meeting
from agents.records.transcript import Transcript
from agents.review.bugs.mistakes import source_of, worded
from agents.text import clipped
from agents.text.credentials import masked
from bot.engine import control, redaction
from bot.engine.card_views import CardView, CardViews
from bot.engine.core import Engine
from bot.engine.run import STOPPED, Refused, Run
from bot.store.tables import IntentRow, RunRow

CARDS = 80


def run_at(engine: Engine, channel: str, thread: str, ts: str) -> int | None:
    """The run that posted this message, or else the one whose thread it is in."""
    here = select(RunRow.id).filter_by(channel=channel).where(RunRow.state != "forgotten")
    posted = (here.join(IntentRow).filter_by(receipt=one) for one in (ts, thread))
    upload = here.filter_by(thread=thread, occasion=False).order_by(RunRow.id.desc())
    with engine.database.read() as session:
        return next(filter(None, (session.scalar(query.limit(1)) for query in (*posted, upload))), None)


def start(
    engine: Engine,
    row: RunRow,
    transcript: Transcript,
    chosen: Sequence[int],
    about: int | None = None,
    picked: str | None = None,
) -> int | None:
    """None if this very request has been served before."""
    # A report often holds a program's output, which is masked more freely than speech.
    lines = tuple(line.model_copy(update={"text": sanitised(line.text)}) for line in transcript.lines)
    transcript, scene = transcript.model_copy(update={"lines": lines}), None
    if about:
        with engine.view(about) as run:
            scene = _scene(run, picked)
    said = [(line.speaker, line.text) for line in transcript.lines]
    # Each message of a thread may be a complaint of its own.
    row.content = short_hash([Report.kind, row.thread, said, about, picked, list(chosen)])
    started = control.start_once(engine, row, Report(chosen=tuple(chosen), scene=scene), transcript)
    if not started and control.started_before(engine, row):
        raise Refused("That has been reported before, and nobody has written in the thread since.")
    return started


def _scene(run: Run, picked: str | None) -> ReportedRun:
    card_views = sorted(CardViews(run).all(), key=lambda card_view: card_view.row.name != picked)[:CARDS]
    steps = run.steps()
    stops = [
        ShownCard(
            id=run.title(step), agent=step.agent, text=f"{step.state}: {clipped(masked(step.says), 500)}"
        )
        for step in steps
        if step.state in STOPPED and step.says
    ]
    drawn_on = {
        name
        for card_view in card_views
        for name in card_view.record.draws_on
        if not redaction.is_erased(run, name)
    }
    prompts = {step.agent: step.prompt for step in steps if step.agent}
    for card_view in card_views:
        # It may be from an earlier attempt, and so an earlier prompt.
        if (
            card_view.row.name == picked
            and (step := run.attempts.get(card_view.row.step_id or 0))
            and step.agent
        ):
            prompts[step.agent] = step.prompt
    return ReportedRun(
        sources=(run.subject.name, *sorted(drawn_on)),
        meeting=run.subject.name if isinstance(run.read(run.subject), Meeting) and not run.manual else None,
        prompts=prompts,
        shown=(*(_shown(run, card_view) for card_view in card_views), *stops),
        picked=picked,
    )


def _shown(run: Run, card_view: CardView) -> ShownCard:
    step = run.attempts.get(card_view.row.step_id or 0)
    notes = (
        f"; {run.attempts[one.step_id].agent} said {card_view.notes[one.id].finding}"
        for one in run.records.values()
        if one.id in card_view.notes and one.step_id
    )
    state = "set aside" if card_view.row.state == "aside" else card_view.row.state
    text = f"{worded(card_view.record)}{source_of(card_view.record)}{''.join(notes)}; now {state}"
    return ShownCard(id=card_view.row.name, agent=step.agent if step else None, text=masked(text))
