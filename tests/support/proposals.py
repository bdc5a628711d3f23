"""Asks for changes, with a scripted model that proposes whatever it is given."""

import datetime as dt
from dataclasses import replace
from uuid import uuid4

from agents.records import Ref, spelled
from agents.records.inquiry import Inquiry
from bot.app import ACTION_BUTTONS
from bot.engine import control
from bot.features.proposals import applying
from bot.features.proposals.appliers import appliers
from bot.store.tables import RunRow
from evals.messages_api.answers import Calls
from tests.service.company import Company
from tests.support.meeting import SPEECH
from tests.support.runs import Driver, upload
from tests.support.settings import connected

DM = None
MONDAY = dt.date(2026, 3, 9)
APPLIERS = appliers(ACTION_BUTTONS)


class Obedient:
    """Makes its `calls`, one a turn, and then gives up. `told` is the last tool result that it got."""

    def __init__(self, others):
        self.others, self.calls, self.last = others, [], None

    def __call__(self, request):
        if "propose" not in request.tools:
            return self.others(request)
        self.last = request
        give_up = ("answer", {"statements": [], "complete": False})
        return Calls(self.calls[request.turn] if request.turn < len(self.calls) else give_up)

    @property
    def told(self):
        return self.last.body["messages"][-1]["content"][0]["content"]


class Office(Company):
    def __init__(self, workspace, api, engine, model):
        super().__init__(workspace, api, engine)
        self.model = model

    def meeting(self, channel="product", *more):
        """Hold the sample meeting, with its speakers named as they are in Slack. Its action is Bo's."""
        speech = [(speaker.split()[0], words) for speaker, words in (*SPEECH, *more)]
        return upload(self.engine, speech=speech, channel=self.channels[channel])

    def with_jira(self, site, **project):
        self._engine = replace(self._engine, settings=connected(self._engine.settings, {}, site))
        self.configure(jira="TASK", **project)

    def asks(self, person="Ana", place="product", words="Please change that.", follows=(), **wanted):
        self.model.calls = [("propose", wanted)] if wanted else self.model.calls
        who = self.people[person]
        channel = self.channels[place] if place else who.dm.id
        inquiry = Inquiry(question=words, by=who.id, today=MONDAY, direct=not place, follows=follows)
        row = RunRow(origin=uuid4().hex, channel=channel, started_by=who.id)
        return Conversation(self, control.start(self.engine, row, inquiry), place)

    def refusal(self, *who, **wanted):
        """Return why the model was given no card."""
        assert not self.asks(*who, **wanted).of_kind("proposal")
        return self.model.told


class Conversation(Driver):
    def __init__(self, office, run_id, place):
        super().__init__(office.engine, run_id)
        self.office, self.place = office, place
        self.drawn_as = [Ref(id=view.row.name, hash=view.row.hash) for view in self.of_kind("proposal")]

    @property
    def proposal(self):
        assert self.drawn_as, self.office.model.told
        return self.only("proposal").record

    @property
    def lines(self):
        return [spelled(fact) for section in self.proposal.card().sections for fact in section.facts]

    @property
    def outcome(self):
        return [spelled(fact) for fact in self.proposal.outcome]

    def apply(self, by="Ana", appliers=APPLIERS):
        assert self.drawn_as, self.office.model.told
        applying.apply(self.office.service(by, self.place), appliers, self.row, *self.drawn_as)
        return self

    def dismiss(self, by="Ana"):
        applying.dismiss(self.office.service(by, self.place), self.row, *self.drawn_as)
