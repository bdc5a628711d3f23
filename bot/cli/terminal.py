"""Runs a route with no Slack, up to its gates, on a database of its own in the data folder."""

import datetime as dt
import time
from collections.abc import Callable, Collection, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Literal

from pydantic import BaseModel
from sqlalchemy.orm import Session

from agents.interfaces.memory import REPLACING
from agents.records import Person
from agents.records.meeting import Item, Meeting, MeetingType, describe
from agents.records.transcript import Evidence, Masked, Transcript
from agents.text.credentials import masked
from bot.engine.advance import advance
from bot.engine.budget import spent
from bot.engine.card_views import CardView, CardViews
from bot.engine.core import Engine, claude_for
from bot.engine.relations import CardRelation
from bot.engine.routing import AnyAgent, Routing
from bot.engine.run import STOPPED, WORKING, Check, Run
from bot.events.inbox import EventInbox
from bot.routes import ROUTING
from bot.service import Service, Viewer
from bot.settings import Settings
from bot.store.database import Database
from bot.store.tables import CallRow, RunRow, StepRow
from bot.transcripts.sources import LocalFiles
from bot.wiring import EXTENSIONS

CHANNEL = "terminal"
USER = "terminal"
PATIENCE = 20
"""Seconds for which a command that runs steps waits for a failing service."""


class Relation(BaseModel):
    """How an item bears on a record of another meeting."""

    relation: str
    """Reads from the item to the other: "supersedes", "superseded by"."""
    id: str
    date: dt.date
    text: str | None


class Entry(BaseModel):
    id: str
    kind: str
    text: str
    owner: str | None
    due: dt.date | None
    evidence: tuple[Evidence, ...]
    labels: list[str]
    facts: list[tuple[str, str]]
    points: tuple[str, ...]
    warnings: tuple[str, ...]
    relations: list[Relation]
    reason: str | None
    """Why it was set aside."""


class Saved(BaseModel):
    """A meeting's new files, and the words for a pull request that proposes them."""

    transcript: str
    """The hash of its words, which each id carries."""
    files: list[str]
    title: str
    checklist: str


class Processed(BaseModel):
    file: str
    mode: Literal["model", "offline"]
    title: str
    date: dt.date
    date_assumed: bool
    meeting_kind: MeetingType
    overview: list[Entry]
    """Results that are about the whole meeting, such as its minutes."""
    items: list[Entry]
    set_aside: list[Entry]
    failures: list[str]
    cost_usd: float
    masked: list[Masked] = []
    """The credentials that were found, which their owners should rotate."""
    saved: Saved | None = None


@dataclass(frozen=True)
class Drafted:
    run: int
    result: Processed
    card_views: list[CardView]
    """Behind the result's overview and items, in that order."""


class Terminal:
    """The engine's queue and audience when nobody is listening but the caller."""

    def __init__(self) -> None:
        self._runs: set[int] = set()

    def put(self, session: Session, step: StepRow, long: bool) -> None:
        """The row is enough: `drain` finds it."""

    def wake(self, long: bool) -> None:
        pass

    def show(self, run: int) -> None:
        self._runs.add(run)

    def user_named(self, channel: str, name: str) -> str | None:
        return None

    def name_of(self, user: str) -> str:
        return "the person at the terminal"

    def readable_in(self, channel: str) -> Collection[str]:
        return (channel,)

    def is_private(self, channel: str, afresh: bool) -> bool | None:
        return None

    def may_approve(self, user: str, channel: str) -> bool:
        return True

    def can_decide(self, run: int) -> bool:
        """What an earlier command drafted is no part of this one."""
        return run in self._runs

    def dismiss(self, run: int) -> None:
        """Later meetings are not to be compared with this one's drafts."""
        self._runs.discard(run)

    def link_to(self, run: RunRow) -> str | None:
        return None


class LocalMembership:
    """Lets the person at the terminal do everything, since they have the data folder."""

    def is_member(self, user: str, channel: str, afresh: bool = False) -> bool:
        return True

    def is_guest(self, user: str) -> bool:
        return False

    def may_approve(self, user: str, channel: str) -> bool:
        return True

    def channels_of(self, user: str, among: Collection[str]) -> dict[str, str]:
        return {channel: channel for channel in among}

    def has_bot(self, channel: str) -> bool:
        return True


def service_for(engine: Engine, channel: str, user: str = USER) -> Service:
    return Service(engine, LocalMembership(), EventInbox(engine.database), Viewer(user, channel))


@contextmanager
def engine_for(
    settings: Settings, routing: Routing = ROUTING, url: str | None = None, patience: float = 0
) -> Iterator[Engine]:
    with closing(Database(url or f"sqlite:///{settings.home / 'terminal.db'}")) as database:
        yield Engine(
            database,
            routing,
            settings,
            claude_for(settings),
            Terminal(),
            Terminal(),
            EXTENSIONS,
            patience=patience,
        )


def drain(engine: Engine, run_id: int, progress: Callable[[str], None] = lambda _: None) -> None:
    """Advance a run's steps, a stage at a time, until only people can take it further."""
    with ThreadPoolExecutor() as pool:
        while True:
            with engine.view(run_id) as run:
                # One that is running was cut short with an earlier process.
                steps = [step for step in run.steps() if step.state in WORKING]
                titles = [run.title(s) + (f" ({s.says})" if s.waiting and s.says else "") for s in steps]
            if not steps:
                return
            progress(", ".join(titles))
            try:
                now = max(time.time(), min(step.retry_at or 0 for step in steps))
                time.sleep(max(0, now - time.time()))
                list(pool.map(partial(advance, engine), [s.id for s in steps if (s.retry_at or 0) <= now]))
            except KeyboardInterrupt:
                engine.closing.set()
                raise


def process(path: Path, settings: Settings) -> Processed:
    return work(LocalFiles().read(str(path), asked=True), str(path), settings)


def work(
    transcript: Transcript,
    name: str,
    settings: Settings,
    comment: str = "",
    channel: str = CHANNEL,
    only: AnyAgent | None = None,
    progress: Callable[[str], None] = lambda _: None,
) -> Processed:
    with engine_for(settings, patience=PATIENCE) as engine:
        meeting = meeting_in(transcript, name, comment)
        return draft(engine, meeting, transcript, name, channel, only, progress).result


def meeting_in(transcript: Transcript, name: str, comment: str) -> Meeting:
    return describe(transcript, Path(name).name, comment, dt.datetime.now().astimezone().date())


def draft(
    engine: Engine,
    meeting: Meeting,
    transcript: Transcript,
    name: str,
    channel: str,
    only: AnyAgent | None,
    progress: Callable[[str], None],
) -> Drafted:
    name = masked(name)
    service = service_for(engine, channel)
    row = service.submit_meeting(meeting, transcript, only=only)
    drain(engine, row.id, lambda steps: progress(f"{name}: {steps}…"))
    with service.view(row) as run:
        card_views = [
            card_view for card_view in CardViews(run).all() if not isinstance(card_view.record, Check)
        ]
        # Their rows are in the order in which the agents finished, which varies.
        card_views.sort(key=lambda card_view: list(engine.routing.kinds).index(card_view.record.kind))
        shown = [card_view for card_view in card_views if not card_view.set_aside]
        overview = [card_view for card_view in shown if not isinstance(card_view.record, Item)]
        items = [card_view for card_view in shown if isinstance(card_view.record, Item)]
        result = Processed(
            file=name,
            mode="model" if engine.claude else "offline",
            title=meeting.title,
            date=meeting.date,
            date_assumed=meeting.date_assumed,
            meeting_kind=meeting.type,
            overview=list(map(_entry, overview)),
            items=list(map(_entry, items)),
            set_aside=[_entry(card_view) for card_view in card_views if card_view.set_aside],
            masked=[*meeting.masked, *(transcript.masked or ())],
            failures=_failures(run),
            cost_usd=round(spent(run.session, CallRow.run_id == row.id), 6),
        )
    return Drafted(row.id, result, overview + items)


def _failures(run: Run) -> list[str]:
    # In a whole route a refusing checker is a warning on each item. Alone, it is the failure of the command.
    states = (*STOPPED, "skipped", "declined") if run.manual else STOPPED
    return [f"{run.title(step)}: {step.says}" for step in run.steps() if step.state in states]


def _entry(card_view: CardView) -> Entry:
    card, owner = card_view.card, getattr(card_view.record, "owner", None)
    return Entry(
        id=card_view.row.name,
        kind=card_view.record.kind,
        text=card.text,
        owner=owner.name if owner else None,
        due=getattr(card_view.record, "due", None),
        evidence=card_view.record.evidence,
        labels=list(card.labels),
        facts=[(label, value.name if isinstance(value, Person) else value) for label, value in card.facts],
        points=card.points,
        warnings=card_view.warnings,
        relations=list(map(_relation, card_view.relations)),
        reason=card_view.set_aside,
    )


def _relation(related: CardRelation) -> Relation:
    relation: str = related.link.relation
    if relation in REPLACING and not related.outgoing:
        relation = f"{relation.removesuffix('s')}d by"
    text = related.text and masked(related.text)
    return Relation(relation=relation, id=related.other, date=related.held, text=text)
