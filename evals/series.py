"""Runs a series of meetings, approving every card, and lists what each repeats, changes and closes."""

import datetime as dt
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from agents.records import Mention
from agents.records.item import Item
from agents.records.meeting import Meeting, describe
from agents.records.minutes import Closure
from agents.records.transcript import Transcript
from agents.requirements.duplicate_finder import Comparison, duplicate_finder
from agents.text import day
from bot import transcripts
from bot.cli import terminal
from bot.engine import control
from bot.engine.card_views import CardView, CardViews, SeenCard
from bot.engine.core import Engine
from bot.engine.decide import decide
from bot.engine.run import STOPPED
from bot.routes import ROUTING
from bot.routing import Routing
from bot.settings import Settings
from bot.store.calls import spent
from bot.store.tables import CallRow, RunRow
from bot.text import printable
from evals.extraction import Unscorable, answered_by

FIRST_DAY = dt.date(2026, 1, 5)
UNCOMPARED = "nothing to compare"


@dataclass(frozen=True)
class Finding:
    id: str
    text: str
    verdict: str
    mentions: tuple[Mention, ...]


@dataclass(frozen=True)
class MeetingResult:
    name: str
    date: dt.date
    drafts: list[Finding]
    closures: list[tuple[str, Closure]]
    """Each with its id."""
    cost_usd: float


def report(files: Sequence[Path], settings: Settings) -> Iterator[str]:
    """Yield each meeting's lines as soon as it has been run, then how often each verdict came."""
    counts: Counter[str] = Counter()
    cost = 0.0
    for meeting in run_series(files, settings):
        yield from map(printable, _describe(meeting))
        counts.update(draft.verdict for draft in meeting.drafts)
        counts.update(closure.outcome for _, closure in meeting.closures)
        cost += meeting.cost_usd
    for verdict, count in counts.most_common():
        yield f"{count:4}  {verdict}"
    yield answered_by(settings, cost)


def run_series(files: Sequence[Path], settings: Settings) -> Iterator[MeetingResult]:
    """Run the meetings a week apart, in the order given. All are read before money is spent."""
    read = [_read(file) for file in files]
    with _scratch_engine(settings) as engine:
        for week, (file, transcript) in enumerate(zip(files, read, strict=True)):
            date = FIRST_DAY + dt.timedelta(weeks=week)
            meeting = describe(transcript, file.name, "", date).dated(date)
            row = RunRow(channel=terminal.CHANNEL, started_by="terminal")
            run_id = control.start(engine, row, meeting, transcript)
            terminal.drain(engine, run_id)
            with engine.view(run_id) as run:
                if stopped := next((step for step in run.steps() if step.state in STOPPED), None):
                    raise Unscorable(f"{file.name}: {run.title(stopped)}: {stopped.says}")
                cards = [card_view for card_view in CardViews(run).all() if card_view.row.state == "open"]
                cost = spent(run.session, CallRow.run_id == run_id)
            drafts = [_finding(card) for card in cards if isinstance(card.record, duplicate_finder.checks)]
            closures = [(card.row.name, card.record) for card in cards if isinstance(card.record, Closure)]
            for card in cards:
                if isinstance(card.record, Item | Closure):
                    _approve(engine, run_id, card.row.name)
            yield MeetingResult(file.name, date, drafts, closures, cost)


def _read(file: Path) -> Transcript:
    try:
        return transcripts.read(file.read_bytes(), asked=True)
    except transcripts.Unreadable as error:
        raise Unscorable(f"{file.name}: {error}") from None


@contextmanager
def _scratch_engine(settings: Settings) -> Iterator[Engine]:
    """Open an engine with only the meeting route, so that an approval drafts and writes nothing."""
    routing = Routing({Meeting: ROUTING.routes[Meeting]}, ROUTING.gates)
    with (
        TemporaryDirectory() as home,
        terminal.engine_for(settings.model_copy(update={"home": Path(home)}), routing) as engine,
    ):
        yield engine


def _finding(card: CardView) -> Finding:
    note = next((note for note in card.notes.values() if isinstance(note, Comparison)), None)
    verdict, mentions = (note.verdict, note.mentions) if note else (UNCOMPARED, ())
    return Finding(card.row.name, card.card.text, verdict, mentions)


def _approve(engine: Engine, run_id: int, name: str) -> None:
    # Read again, as approving one card can change what the next shows.
    with engine.view(run_id) as run:
        seen = SeenCard(name, CardViews(run).of(run.records[name]).shown)
    decide(engine, run_id, seen, "approved", "terminal")


def _describe(meeting: MeetingResult) -> Iterator[str]:
    yield f"{meeting.name}, {day(meeting.date)}"
    for draft in meeting.drafts:
        yield f"  {draft.id} [{draft.verdict}] {draft.text}"
        yield from map(_mention, draft.mentions)
    for name, closure in meeting.closures:
        yield f"  {name} [{closure.outcome}] {closure.text}"
        yield from map(_mention, closure.mentions)
        yield from (f"      > {said.speaker or '?'}: {said.quote}" for said in closure.evidence)
    yield ""


def _mention(mention: Mention) -> str:
    return f"      {mention.relation} {mention.ref.id}: {mention.text}"
