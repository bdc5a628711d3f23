"""Drafts a meeting in the terminal, and returns the result in the form that `--json` prints."""

import datetime as dt
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from agents.interfaces.memory import REPLACING
from agents.records import Person, Weight
from agents.records.item import Item
from agents.records.meeting import Meeting, MeetingType, describe
from agents.records.transcript import Evidence, Masked, Transcript
from agents.text.credentials import masked
from bot.cli.terminal import CHANNEL, PATIENCE, drain, engine_for, service_for
from bot.engine.card_views import CardView, CardViews
from bot.engine.core import Engine
from bot.engine.relations import CardRelation
from bot.engine.run import STOPPED, Check, Run
from bot.routing import AnyAgent
from bot.settings import Settings
from bot.store.calls import spent
from bot.store.tables import CallRow
from bot.transcripts.sources import LocalFiles


class RelatedRecord(BaseModel):
    """How an item bears on a record of another meeting."""

    relation: str
    """The relation as read from the item to the other record, such as "supersedes" or "superseded by"."""
    id: str
    date: dt.date
    text: str | None


class Draft(BaseModel):
    id: str
    kind: str
    text: str
    weight: Weight
    owner: str | None
    due: dt.date | None
    evidence: tuple[Evidence, ...]
    labels: list[str]
    facts: list[tuple[str, str]]
    points: tuple[str, ...]
    warnings: tuple[str, ...]
    relations: list[RelatedRecord]
    reason: str | None
    """Why it was set aside."""


class SavedFiles(BaseModel):
    """A meeting's new files, and the words for a pull request that proposes them."""

    transcript: str
    """The hash of its words, which each id carries."""
    files: list[str]
    title: str
    checklist: str


class ProcessedMeeting(BaseModel):
    file: str
    mode: Literal["model", "offline"]
    title: str
    date: dt.date
    date_assumed: bool
    meeting_kind: MeetingType
    from_notes: bool = False
    overview: list[Draft]
    """Results that are about the whole meeting, such as its minutes."""
    items: list[Draft]
    set_aside: list[Draft]
    failures: list[str]
    cost_usd: float
    masked: list[Masked] = []
    """The credentials that were found, which their owners should rotate."""
    saved: SavedFiles | None = None


@dataclass(frozen=True)
class DraftedMeeting:
    run: int
    result: ProcessedMeeting
    card_views: list[CardView]
    """The cards of the result's overview and items, in that order."""


def process_file(path: Path, settings: Settings) -> ProcessedMeeting:
    return process_transcript(LocalFiles().read(str(path), asked=True), str(path), settings)


def process_transcript(
    transcript: Transcript,
    name: str,
    settings: Settings,
    comment: str = "",
    channel: str = CHANNEL,
    only: AnyAgent | None = None,
    progress: Callable[[str], None] = lambda _: None,
) -> ProcessedMeeting:
    with engine_for(settings, patience=PATIENCE) as engine:
        meeting = describe_meeting(transcript, name, comment)
        return draft(engine, meeting, transcript, name, channel, only, progress).result


def describe_meeting(transcript: Transcript, name: str, comment: str) -> Meeting:
    return describe(transcript, Path(name).name, comment, dt.datetime.now().astimezone().date())


def draft(
    engine: Engine,
    meeting: Meeting,
    transcript: Transcript,
    name: str,
    channel: str,
    only: AnyAgent | None,
    progress: Callable[[str], None],
) -> DraftedMeeting:
    """Run a meeting's route, or `only` one agent, up to its gates. `name` is that of its file."""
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
        result = ProcessedMeeting(
            file=name,
            mode="model" if engine.claude else "offline",
            title=run.read(run.subject).card().text,
            date=meeting.date,
            date_assumed=meeting.date_assumed,
            meeting_kind=meeting.type,
            from_notes=meeting.from_notes,
            overview=list(map(_as_draft, overview)),
            items=list(map(_as_draft, items)),
            set_aside=[_as_draft(card_view) for card_view in card_views if card_view.set_aside],
            masked=[*meeting.masked, *(transcript.masked or ())],
            failures=_failures(run),
            cost_usd=round(spent(run.session, CallRow.run_id == row.id), 6),
        )
    return DraftedMeeting(row.id, result, overview + items)


def _failures(run: Run) -> list[str]:
    # In a whole route a refusing checker is a warning on each item. Alone, it is the failure of the command.
    states = (*STOPPED, "skipped", "declined") if run.manual else STOPPED
    return [f"{run.title(step)}: {step.says}" for step in run.steps() if step.state in states]


def _as_draft(card_view: CardView) -> Draft:
    card, owner = card_view.card, getattr(card_view.record, "owner", None)
    return Draft(
        id=card_view.row.name,
        kind=card_view.record.kind,
        text=card.text,
        weight=card_view.weight,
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


def _relation(related: CardRelation) -> RelatedRecord:
    relation: str = related.link.relation
    if relation in REPLACING and not related.outgoing:
        relation = f"{relation.removesuffix('s')}d by"
    text = related.text and masked(related.text)
    return RelatedRecord(relation=relation, id=related.other, date=related.held, text=text)
