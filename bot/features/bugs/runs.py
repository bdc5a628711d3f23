"""Starts the triage of a bug report, with what the bot itself had said in that thread."""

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

MAX_CARDS = 80


def run_at(engine: Engine, channel: str, thread: str, ts: str) -> int | None:
    """Return the run that posted this message, or else the one whose thread it is in."""
    here = select(RunRow.id).filter_by(channel=channel).where(RunRow.state != "forgotten")
    posted = (here.join(IntentRow).filter_by(receipt=receipt) for receipt in (ts, thread))
    upload = here.filter_by(thread=thread, occasion=False).order_by(RunRow.id.desc())
    with engine.database.read() as session:
        return next(filter(None, (session.scalar(query.limit(1)) for query in (*posted, upload))), None)


def start_triage(
    engine: Engine,
    row: RunRow,
    transcript: Transcript,
    chosen: Sequence[int],
    about: int | None = None,
    picked: str | None = None,
) -> int | None:
    """Start a report's run and return its id, or None if this very request has been served before.

    `chosen` has the reported lines of the transcript. `about` is the run that the thread belongs to, and
    `picked` is the card of it that the person named.
    """
    # A report often holds a program's output, which is masked more freely than speech.
    lines = tuple(line.model_copy(update={"text": sanitised(line.text)}) for line in transcript.lines)
    transcript, scene = transcript.model_copy(update={"lines": lines}), None
    if about:
        with engine.view(about) as run:
            scene = _describe_run(run, picked)
    said = [(line.speaker, line.text) for line in transcript.lines]
    # Each message of a thread may be a report of its own.
    row.content = short_hash([Report.kind, row.thread, said, about, picked, list(chosen)])
    started = control.start_once(engine, row, Report(chosen=tuple(chosen), scene=scene), transcript)
    if not started and control.started_before(engine, row):
        raise Refused("That has been reported before, and nobody has written in the thread since.")
    return started


def _describe_run(run: Run, picked: str | None) -> ReportedRun:
    """Describe a run's cards and stopped steps for the triager, with the picked card first."""
    views = sorted(CardViews(run).all(), key=lambda view: view.row.name != picked)[:MAX_CARDS]
    steps = run.steps()
    stops = [
        ShownCard(
            id=run.title(step), agent=step.agent, text=f"{step.state}: {clipped(masked(step.says), 500)}"
        )
        for step in steps
        if step.state in STOPPED and step.says
    ]
    drawn_on = {name for view in views for name in view.record.draws_on if not redaction.is_erased(run, name)}
    prompts = {step.agent: step.prompt for step in steps if step.agent}
    for view in views:
        # It may be from an earlier attempt, and so an earlier prompt.
        if view.row.name == picked and (step := run.attempts.get(view.row.step_id or 0)) and step.agent:
            prompts[step.agent] = step.prompt
    return ReportedRun(
        sources=(run.subject.name, *sorted(drawn_on)),
        meeting=run.subject.name if isinstance(run.read(run.subject), Meeting) and not run.manual else None,
        prompts=prompts,
        shown=(*(_describe_card(run, view) for view in views), *stops),
        picked=picked,
    )


def _describe_card(run: Run, view: CardView) -> ShownCard:
    step = run.attempts.get(view.row.step_id or 0)
    notes = (
        f"; {run.attempts[row.step_id].agent} said {view.notes[row.id].finding}"
        for row in run.records.values()
        if row.id in view.notes and row.step_id
    )
    state = "set aside" if view.row.state == "aside" else view.row.state
    text = f"{worded(view.record)}{source_of(view.record)}{''.join(notes)}; now {state}"
    return ShownCard(id=view.row.name, agent=step.agent if step else None, text=masked(text))
