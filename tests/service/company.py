"""A workspace with two projects, whose members are looked up by Slack's real client."""

import datetime as dt
from dataclasses import replace

from sqlalchemy import select

from agents.records.meeting import describe
from bot import transcripts
from bot.events.inbox import EventInbox
from bot.service import Service, Viewer
from bot.settings import Config
from bot.slack.frontend import SlackFrontend
from bot.slack.members import Members
from bot.store.coordinator import Coordinator
from bot.store.tables import AuditRow, InboxRow, RunRow
from tests.support.meeting import vtt
from tests.support.runs import Driver

HOME = None


class NoMessages:
    """Takes the place of the message sync, as nothing here looks at threads."""

    def show(self, run):
        pass


class Company:
    """The project "app" has #product, #design, #partners and the private #leads. #billing is another project.

    Ana is in every channel. Gil is a guest, and Oz is from another organisation.
    """

    def __init__(self, workspace, api, engine):
        self.workspace, self._api, self._engine = workspace, api, engine
        self.people = {name: workspace.add_user(name) for name in ("Ana", "Bo", "Cy", "Dee")}
        self.people["Gil"] = workspace.add_user("Gil", guest=True)
        self.people["Oz"] = workspace.add_user("Oz", outsider=True)
        self.channels = {}
        self.add_channel("product", "Ana", "Bo", "Gil", "Oz", shared=True)
        self.add_channel("design", "Ana", "Cy")
        self.add_channel("partners", "Ana", "Gil")
        self.add_channel("leads", "Ana", private=True)
        self.add_channel("billing", "Ana", "Dee")
        self.add_channel("random", "Ana", bot=False)
        self.configure()

    def add_channel(self, name, *people, **how):
        members = [self.people[person] for person in people]
        self.channels[name] = self.workspace.add_channel(name, members=members, **how).id

    def configure(self, approvers=(), routing=None, others=(), **project):
        """With no list of approvers, a channel's full members approve."""
        app = {
            "channels": [self.channels[name] for name in ("product", "design", "partners", "leads")],
            "approvers": [self.people[name].id for name in approvers],
        }
        settings = self._engine.settings.model_copy(
            update={"config": Config(projects={"app": app | project, **dict(others)})}
        )
        team = self._api.call("auth.test")["team_id"]
        self.members = Members(self._api, settings, team, None, Coordinator())
        frontend = SlackFrontend(NoMessages(), self.members, self._api, self._engine.database)
        self._engine = self.engine = replace(
            self._engine, settings=settings, frontend=frontend, routing=routing or self._engine.routing
        )

    def service(self, person, channel):
        viewer = Viewer(self.people[person].id, channel and self.channels[channel])
        return Service(self.engine, self.members, EventInbox(self.engine.database), viewer)

    def meeting(self, channel="product", by="Ana", comment="", go=True):
        row = self.service(by, channel).submit_meeting(*sample(comment))
        return Driver(self.engine, row.id, go)

    def stored(self):
        """All that an action can leave behind: changed runs, lines of the audit log, and requests."""
        with self.engine.database.read() as session:
            queries = (select(RunRow.id, RunRow.version), select(AuditRow.id), select(InboxRow.key))
            return [session.execute(query).all() for query in queries]

    def actions_of(self, person):
        theirs = select(AuditRow.action).filter_by(actor=self.people[person].id).order_by(AuditRow.id)
        with self.engine.database.read() as session:
            return session.scalars(theirs).all()


def sample(comment=""):
    transcript = transcripts.read(vtt())
    return describe(transcript, "sync.vtt", comment, dt.date(2026, 3, 4)), transcript
