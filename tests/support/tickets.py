"""A project with a tracker, whose meetings say just what a test tells them to."""

import datetime as dt
import re
from dataclasses import replace

from agents.base import Agent
from agents.project.ticket_writer import ticket_writer
from agents.records import Person
from agents.records.meeting import Meeting
from agents.records.minutes import Action
from agents.records.requirement import Requirement
from agents.records.transcript import Evidence, Line, Transcript
from agents.requirements.priority_classifier import priority_classifier
from bot.engine.walk import WRITE
from bot.features.backlog import following
from bot.features.tickets import progress
from bot.local import forms as local_forms
from bot.routes import ROUTING
from bot.routing import Approved, Asked
from bot.slack import edit_form, forms
from tests.support.meeting import TIMELY, Script
from tests.support.runs import WEDNESDAY, Driver

THREAD = "https://slack.example/archives/C1/p1"
NAMES = {"ana": "Ana Ruiz", "UBO": "Bo Lind"}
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


class TicketScript(Script):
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


def approve_item(team, item, revising=(), channel="C1", relation="revises"):
    """Approve the item in a meeting of its own, a day after the last, and draft its ticket."""
    mentions = tuple(team.entry(one.source).mention(relation) for one in revising)
    team.engine.routing.agents["scribe"].heard = [item.model_copy(update={"mentions": mentions})]
    line = Line(n=1, speaker=SAID.speaker, start=SAID.start, end=SAID.end, text=SAID.quote)
    meeting = Meeting(title="Sync", date=WEDNESDAY + dt.timedelta(len(team.meetings) + 1))
    submitted = team.submits(meeting, Transcript(format="vtt", lines=(line,)), channel=channel, go=False)
    case = TicketRun(team.engine, submitted.id)
    case.decide(case.source, "approved")
    if isinstance(item, Action):
        case.press_button(case.seen(case.source), "Make ticket")
        case.drain()
    return case


def file_ticket(team, item=None, **how):
    case = approve_item(team, item or requirement(), **how)
    case.file()
    return case


def poll_tracker(team):
    following.catch_up(team.engine)
    progress.catch_up(team.engine)


class TicketRun(Driver):
    """A run with one requirement or action, and its ticket."""

    @property
    def source(self):
        return next(view.row.name for view in self.cards if view.row.kind in ("requirement", "action"))

    @property
    def draft(self):
        return self.only("ticket")

    @property
    def sending(self):
        return self.step(WRITE)

    @property
    def place(self):
        with self.view() as run:
            return run.places.get(self.draft.row.name)

    def file(self):
        self.decide(self.draft.row.name, "approved")

    def revise(self, **changes):
        self.edit(self.source, **changes)
        self.decide(self.source, "approved")

    def fill_in(self, entries):
        """Fill in the Edit form, whose fields are given by their labels."""
        view = self.draft
        state, faults = local_forms.fill(list(edit_form.edit_fields(view.record)), entries)
        assert not faults
        values = forms.submitted({"state": {"values": state}})
        self.edit(view.row.name, **edit_form.changes(view.record, values, None, "C1"))
