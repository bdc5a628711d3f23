"""Holds a project's meetings on the real engine, into the database on which the bot then starts."""

import datetime as dt
from collections.abc import Callable, Collection
from dataclasses import dataclass, field, fields, replace
from functools import partial
from typing import Any

from sqlalchemy import select
from time_machine import Traveller

from agents.interfaces.tracker import Issue
from agents.records.meeting import Meeting
from agents.records.ticket import Ticket
from agents.records.transcript import Line, Transcript
from bot.cli import terminal
from bot.engine.core import Engine
from bot.features.backlog.filling import Filler
from bot.integrations.project import Integrations
from bot.local import Message, Workspace
from bot.queries import indexing
from bot.service import Delivery, SeenCard
from bot.settings import Settings
from bot.store.tables import RecordRow, RunRow, StepRow, Verdict
from evals.extraction import Unscorable
from evals.messages_api import MessagesApi
from evals.questions import drafts
from evals.questions.cases import Held, History
from evals.scenarios.fake_integrations import JIRA_FORM, SITE, FakeTracker

SECONDS_A_LINE = 20


def morning_of(day: dt.date) -> dt.datetime:
    return dt.datetime.combine(day, dt.time(10), dt.UTC)


class _Frontend(terminal.Terminal):
    """Knows the workspace's people and channels. The bot draws the threads when it starts."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace

    def user_named(self, channel: str, name: str) -> str | None:
        return self._workspace.user(name).id

    def name_of(self, user: str) -> str:
        return self._workspace.user(user).name

    def readable_in(self, channel: str) -> Collection[str]:
        return [one.id for one in self._workspace.team.channels]

    def is_private(self, channel: str, afresh: bool) -> bool | None:
        return any(one.private for one in self._workspace.team.channels if one.id == channel)


@dataclass(frozen=True)
class _Tracker(FakeTracker):
    issues: list[Issue] = field(default_factory=list)

    def create(self, ticket: Ticket, marker: str) -> str:
        key = f"{self.home}-{len(self.issues) + 1}"
        self.issues.append(Issue(key, f"{SITE}/browse/{key}", ticket.title, ticket.statement, "To Do"))
        return self.issues[-1].url


@dataclass(frozen=True, kw_only=True)
class _Integrations(Integrations):
    filed_in: _Tracker

    def standalone_tracker(self, home: str) -> Any:
        return self.filed_in


@dataclass(frozen=True, kw_only=True)
class _Engine(Engine):
    tracker: _Tracker

    def integrations(self, channel: str, alive: Callable[[], bool] = lambda: True) -> Integrations:
        project = self.settings.project(channel)
        return _Integrations(self.settings, project, self.database, filed_in=self.tracker)


def hold(history: History, workspace: Workspace, settings: Settings, clock: Traveller) -> dict[str, Message]:
    """Hold each meeting on its day, and decide on its drafts. Return the heads of their threads, by title."""
    with MessagesApi(partial(drafts.reply, history)) as model:
        scripted = Settings(
            **dict(settings.offline()) | {"anthropic_base_url": model.url, "anthropic_api_key": "dummy"}
        )
        with terminal.engine_for(scripted, url=settings.bot_database) as plain:
            plain = replace(plain, frontend=_Frontend(workspace))
            parts = {one.name: getattr(plain, one.name) for one in fields(Engine)}
            engine = _Engine(**parts, tracker=_Tracker(history.tracker, JIRA_FORM, {}))
            heads = {}
            for meeting in history.meetings:
                clock.move_to(morning_of(meeting.date))
                Filler(engine)()
                heads[meeting.title] = _hold(meeting, engine, workspace)
            # As in a bot that has run since. The first questions would otherwise wait for this.
            indexing.index_terms(engine, lambda: True)
            indexing.index_meanings(engine, lambda: True)
            return heads


def _hold(meeting: Held, engine: Engine, workspace: Workspace) -> Message:
    transcript = Transcript(format="plain", lines=tuple(_line(n, said) for n, said in meeting.lines.items()))
    host, channel = workspace.user(transcript.speakers[0]), workspace.channel(meeting.channel)
    head = host.say(channel, f"The transcript of {meeting.title}")
    subject = Meeting(title=meeting.title, date=meeting.date, speakers=tuple(transcript.speakers))
    service = terminal.service_for(engine, channel.id, host.id)
    run = service.submit_meeting(subject, transcript, Delivery(thread=head.ts))
    terminal.drain(engine, run.id)
    for id, draft in meeting.drafts.items():
        if service.get(run, id).record.model_dump()["text"] != draft.text:
            raise Unscorable(f"{id} is another draft than “{draft.text}”. Number them in order.")
        if by := draft.approved_by or draft.rejected_by:
            _decide(engine, run, id, "approved" if draft.approved_by else "rejected", workspace.user(by).id)
        if draft.filed:
            _decide(engine, run, _latest_ticket(engine), "approved", host.id)
    with engine.database.read() as session:
        if failed := session.scalar(select(StepRow).filter_by(state="failed")):
            raise Unscorable(f"{failed.agent or 'A write'} failed in {meeting.title}. {failed.says}")
    return head


def _line(n: int, said: str) -> Line:
    speaker, _, text = said.partition(": ")
    return Line(n=n, speaker=speaker, start=n * SECONDS_A_LINE, end=None, text=text)


def _decide(engine: Engine, run: RunRow, id: str, verdict: Verdict, user: str) -> None:
    service = terminal.service_for(engine, run.channel, user)
    service.decide(run, SeenCard(id, service.get(run, id).shown), verdict)
    terminal.drain(engine, run.id)


def _latest_ticket(engine: Engine) -> str:
    with engine.database.read() as session:
        tickets = select(RecordRow.name).filter_by(kind=Ticket.kind)
        return session.scalars(tickets.order_by(RecordRow.id.desc()).limit(1)).one()
