"""Checks what must hold once the faults have stopped and people have pressed every waiting button."""

import time
import tomllib
from collections import Counter
from contextlib import closing, contextmanager

from sqlalchemy import select

from bot.app import LAYOUTS
from bot.engine.run import UNFINISHED, WORKING, Run, load_rows
from bot.integrations.github.forge import LABEL
from bot.local import visible_text
from bot.local.validation import controls
from bot.routes import ROUTING
from bot.settings import Config
from bot.slack.attachments import Attachment
from bot.store.database import Database
from bot.store.runs import message_key
from bot.store.tables import InboxRow, IntentRow, RecipientRow, RecordRow, ReviewRow, RunRow, StepRow
from bot.wiring import EXTENSIONS
from tests.crashes import model


class Invariants:
    def __init__(self, services, people, database):
        self._services, self._people, self._database = services, people, database
        self._workspace = services.workspace

    def settle(self, seconds, kinds=""):
        """Let people act until nothing more happens. Return what was still going on if time ran out."""
        deadline = time.monotonic() + seconds
        while True:
            busy = self._busy()
            if not (self._people.press_waiting(kinds) or busy):
                return []
            if time.monotonic() > deadline:
                return [f"stuck: {one}" for one in busy or ["a button does nothing"]]
            time.sleep(0.2)

    def violations(self, seconds=60):
        """Return the broken invariants. A poll can start work at any time, so wait for an idle reading."""
        deadline = time.monotonic() + seconds
        while True:
            versions, busy, found = self._versions(), self._busy(), self._examine()
            if (not busy and versions == self._versions()) or time.monotonic() > deadline:
                return found
            time.sleep(0.2)

    def _versions(self):
        with self._database.read() as session:
            return set(session.execute(select(RunRow.id, RunRow.version)))

    def _examine(self):
        with self._database.read() as session:
            found = [*self._approvals(session), *self._runs(session), *self._slack(session)]
            found += [*self._owner_messages(), *self._tickets()]
            return [*found, *self._pull_requests(session), *self._digests()]

    def _busy(self):
        if self._workspace.connected and self._workspace.unacknowledged:
            self._workspace.retry_events()
        events = [f"a {event['type']} event is not acknowledged" for event in self._workspace.unacknowledged]
        # The poll finds these in its own time.
        events += [f"#{pull.number} has no comment" for pull in self._people.pulls if not pull.comments]
        with self._database.read() as session:
            steps = session.scalars(select(StepRow).where(StepRow.state.in_(WORKING)))
            inbox = session.scalars(select(InboxRow.key).where(InboxRow.due.is_not(None)))
            owed = session.scalars(select(RecipientRow.run_id).where(RecipientRow.due.is_not(None)))
            return [
                *events,
                *(f"run {n} owes an owner a message" for n in owed),
                *(f"{step.name} of run {step.run_id} is {step.state}" for step in steps),
                *(f"{key} is in the inbox" for key in inbox),
                *(
                    f"run {n} is not drawn"
                    for n in session.scalars(select(RunRow.id).filter_by(undrawn=True))
                ),
            ]

    def _approvals(self, session):
        given = select(RecordRow.name, ReviewRow.shown).join(ReviewRow).filter_by(verdict="approved")
        counted = Counter(map(tuple, session.execute(given)))
        yield from (f"lost: the approval of {name}" for name, _ in self._people.approvals - set(counted))
        yield from (f"duplicate: the approval of {name}" for (name, _), n in counted.items() if n > 1)

    def _runs(self, session):
        """Yield what still waits. People press every button, so Slack shows none for it."""
        for step in session.scalars(select(StepRow).where(StepRow.state.in_(UNFINISHED))):
            yield f"silent: {step.name} of run {step.run_id} is {step.state} ({step.says})"
        undecided = RecordRow.waits_since.is_not(None) | (RecordRow.state == "checking")
        for row in session.scalars(select(RecordRow).where(undecided)).unique():
            yield f"silent: {row.name} is {row.state}"

    def _slack(self, session):
        workspace = self._workspace
        heads = [
            m for channel in (self._services.app, self._services.tools) for m in workspace.messages(channel)
        ]
        heads += [*self._services.slack.ana.dms, *self._services.slack.bo.dms]
        every = [m for head in heads for m in (head, *workspace.thread(head.channel, head.ts))]
        posted = {m.file or m.ts: m for m in every if m.user == workspace.bot_user}
        projects = self._projects()
        for row in session.scalars(select(RunRow)).all():
            rows = load_rows(session, row.id)
            layout = LAYOUTS.of(Run(session, ROUTING, projects[row.channel], EXTENSIONS.policies, *rows))
            for name, part in (layout.messages() | layout.direct_messages()).items():
                intent = session.get(IntentRow, message_key(row.id, name))
                if not (message := intent and posted.pop(intent.receipt, None)):
                    yield from [f"missing: message {name} of run {row.id}"] * part.ready
                elif (shown := self._as_shown(message)) != (meant := self._as_meant(part.message)):
                    yield f"outdated: message {name} of run {row.id} is {shown}, and should be {meant}"
        yield from (f"duplicate: message {message}" for message in posted.values())

    def _as_shown(self, message):
        if message.file:
            return self._services.slack.ana.open_file(message).decode()
        return self._as_meant(message)

    def _as_meant(self, message):
        if isinstance(message, Attachment):
            return message.text
        every = (control for block in message.blocks for control in controls(block))
        values = [one.get("value") for control in every for one in control.get("options", [control])]
        return visible_text.words(message.blocks, self._workspace.team.name_of), values

    def _projects(self):
        config = Config.model_validate(
            tomllib.loads((self._services.folder / "countersign.toml").read_text())
        )
        return {channel: project for project in config.projects.values() for channel in project.channels}

    def _owner_messages(self):
        for meeting in self._people.meetings.values():
            sent = [one.ts for one in self._services.slack.ana.dms if model.action(meeting) in one.words]
            yield from _one(f"the owner's message of meeting {meeting}", sent)

    def _tickets(self):
        for meeting in self._people.meetings.values():
            yield from _one(
                f"the ticket of meeting {meeting}", self._services.titled(model.requirement(meeting))
            )

    def _pull_requests(self, session):
        hub, jira = self._services.hub, self._services.jira
        ours = [pull for pull in hub.pulls if pull.repo.name == "acme/app"]
        for key in self._people.ships:
            pulls, issue = [pull.number for pull in ours if f"/browse/{key}" in pull.body], jira.issues[key]
            yield from _one(f"the pull request of {key}", pulls)
            yield from _one(f"the link on {key}", issue.remote_links)
            yield from [f"missing: {key} is still {issue.status}"] * (issue.status != "In Review")
        meetings = select(RecordRow).join(RunRow).filter_by(channel=self._services.app.id)
        for meeting in session.scalars(meetings.where(RecordRow.kind == "meeting")).unique().all():
            pulls = [pull for pull in ours if pull.title.startswith(f"Records of {meeting.name},")]
            yield from _one(f"the pull request of {meeting.name}", [pull.number for pull in pulls])
            approved = select(RecordRow.name).filter_by(run_id=meeting.run_id, state="approved")
            for name in session.scalars(approved.where(RecordRow.kind.in_(("requirement", "minutes")))):
                for pull in pulls:
                    files = pull.repo.git("ls-tree", "-r", "--name-only", pull.head).split()
                    yield from _one(f"the file of {name}", [path for path in files if name in path])
                    yield from [f"missing: {name} in #{pull.number}"] * (name not in pull.body)
        yield from (f"missing: the label of #{pull.number}" for pull in ours if pull.labels != [LABEL])
        branches = hub.repos["acme/app"].git("branch", "--format=%(refname:short)").split()
        yield from (f"duplicate: branch {b}" for b in {*branches} - {"trunk", *(p.head for p in ours)})
        for pull in self._people.pulls:
            yield from _one(f"the comment on #{pull.number}", [one["id"] for one in pull.comments])
        for name, commit in self._services.trunks.items():
            yield from [f"forbidden: a push to {name}'s trunk"] * (hub.repos[name].tip("trunk") != commit)

    def _digests(self):
        posted = sum(
            "Weekly digest" in message.words for message in self._workspace.messages(self._services.app)
        )
        if posted < self._people.digests:
            yield f"missing: {self._people.digests - posted} of the digests"


def _one(what, found):
    if len(found) != 1:
        yield f"duplicate: {what}, {found}" if found else f"missing: {what}"


@contextmanager
def open_invariants(services, people, database_url):
    with closing(Database(database_url)) as database:
        yield Invariants(services, people, database)
