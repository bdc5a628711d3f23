"""A project with a tracker, whose meetings say just what a test tells them to."""

import datetime as dt
import re
from dataclasses import replace

from pydantic import SecretStr

from agents.base import Agent
from agents.project.ticket_writer import ticket_writer
from agents.records import Person
from agents.records.meeting import Meeting
from agents.records.minutes import Action
from agents.records.requirement import Requirement
from agents.records.transcript import Evidence, Line, Transcript
from agents.requirements.priority_classifier import priority_classifier
from bot.engine import control
from bot.engine.routing import Approved, Asked
from bot.engine.walk import WRITE
from bot.features.tickets import progress
from bot.local import forms as local_forms
from bot.queries.memory import ProjectMemory
from bot.routes import ROUTING
from bot.settings import Config
from bot.slack import edit_form, forms
from bot.store.tables import RunRow
from tests.support.meeting import TIMELY, Script
from tests.support.runs import Driver

THREAD = "https://slack.example/archives/C1/p1"
SAID = Evidence(line=1, speaker="Ana Ruiz", start=185, end=190, quote="It has to be done in sixty seconds.")


def requirement(text=TIMELY, **fields):
    return Requirement(**{"text": text, "evidence": (SAID,)} | fields)


def action(user="UBO", **fields):
    return Action(text="Write the migration.", owner=Person(name="Bo", user=user), evidence=(SAID,), **fields)


class Scribe(Agent):
    name, group, title, produces = "scribe", "requirements", "Scribe", (Requirement, Action)
    heard = ()

    def run(self, subject, ctx):
        return self.heard


class Wording(Script):
    ticket = None

    def reply(self, request):
        if request.title != "TicketReply":
            return super().reply(request)
        statement = re.search(r"The approved .*?: (.*)", request.user)[1]
        return self.ticket or {"title": f"Do: {statement}", "criteria": [statement]}


def routing():
    routes = {
        Meeting: [Scribe(), priority_classifier],
        Approved(Requirement): [ticket_writer],
        Asked(Action, "Make ticket"): [ticket_writer],
    }
    return replace(ROUTING, routes=routes)


def connected(settings, projects, site=None, hub=None):
    changes = {"config": Config(projects=projects)}
    if site:
        changes |= {"jira_url": site.url, "jira_email": site.email, "jira_token": SecretStr(site.token)}
    if hub:
        changes |= {"github_api_url": hub.url, "github_token": SecretStr(hub.token)}
    return settings.model_copy(update=changes)


class Team:
    def __init__(self, engine):
        self.engine, self._day = engine, dt.date(2026, 3, 4)
        engine.frontend.link_to = lambda run: THREAD
        engine.frontend.name_of = {"UBO": "Bo Lind", "ana": "Ana Ruiz"}.get

    def entry(self, id):
        return ProjectMemory(self.engine, "C1").entry(id)

    def approves(self, item, revising=(), channel="C1", relation="revises"):
        """In a meeting of its own, a day after the last."""
        mentions = tuple(self.entry(one.source).mention(relation) for one in revising)
        self.engine.routing.agents["scribe"].heard = [item.model_copy(update={"mentions": mentions})]
        self._day += dt.timedelta(1)
        line = Line(n=1, speaker=SAID.speaker, start=SAID.start, end=SAID.end, text=SAID.quote)
        row = RunRow(channel=channel, started_by="ana", state="active")
        meeting, transcript = Meeting(title="Sync", date=self._day), Transcript(format="vtt", lines=(line,))
        case = Case(self.engine, control.start(self.engine, row, meeting, transcript))
        case.decide(case.source, "approved")
        if isinstance(item, Action):
            case.ask_for(case.seen(case.source), "Make ticket")
            case.drain()
        return case

    def files(self, item=None, **how):
        case = self.approves(item or requirement(), **how)
        case.file()
        return case

    def polls(self):
        progress.catch_up(self.engine)


class Case(Driver):
    """A run with one requirement or action, and its ticket."""

    @property
    def source(self):
        return next(view.row.name for view in self.cards if view.row.kind in ("requirement", "action"))

    @property
    def draft(self):
        (view,) = [view for view in self.cards if view.row.kind == "ticket"]
        return view

    @property
    def sending(self):
        return self.step(WRITE)

    @property
    def place(self):
        with self.engine.view(self.id) as run:
            return run.places.get(self.draft.row.name)

    def file(self):
        self.decide(self.draft.row.name, "approved")

    def revise(self, **changes):
        self.edit(self.source, **changes)
        self.decide(self.source, "approved")

    def fill_in(self, entries):
        """Through the Edit form, by its labels."""
        view = self.draft
        state, faults = local_forms.fill(list(edit_form.edit_fields(view.record)), entries)
        assert not faults
        values = forms.submitted({"state": {"values": state}})
        self.edit(view.row.name, **edit_form.changes(view.record, values, None, "C1"))
