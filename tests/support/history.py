"""Writes a project's past straight into the database, linked as the engine links it. It is model-written."""

import datetime as dt
import time
from itertools import count

from sqlalchemy import select, update

from agents.code.diffs import Base
from agents.records import Ref
from agents.records.adr import Adr
from agents.records.meeting import Meeting
from agents.records.minutes import Decision
from agents.records.plan import Plan
from agents.records.pull_request import PullRequest
from agents.records.requirement import Requirement
from agents.records.task import Task
from agents.records.ticket import Ticket
from agents.records.transcript import Evidence
from bot.settings import Config
from bot.store import records
from bot.store.tables import LegRow, LinkRow, PlaceRow, RecordRow, ReviewRow, RunRow, StepRow

BASE = Base(branch="main", commit="0" * 40)
JIRA, GITHUB = "https://jira.example/browse", "https://github.example"
_ATTEMPTS = count(1)


def configured(*channels, jira="TASK", repositories=("api",), **config):
    sources = {name: {"github": f"acme/{name}"} for name in repositories}
    project = {"channels": channels, "jira": jira, "repositories": sources}
    return Config.model_validate({"projects": {"app": project}, **config})


def said(quote):
    return (Evidence(line=3, speaker="Ana Ruiz", start=185, end=190, quote=quote),)


class History:
    def __init__(self, database, channel, by="ana"):
        self.database, self.channel, self.by = database, channel, by

    def meeting(self, title="Export sync", channel=None, day=4):
        return self._run(Meeting(title=title, date=dt.date(2026, 3, day)), channel, dt.date(2026, 3, day))

    def requirement(self, meeting, text="Exports finish in a minute.", type="functional", **how):
        record = Requirement(text=text, type=type, evidence=said(f"Well, {text}"))
        return self.add(meeting, record, "requirement_extractor", **how)

    def decision(self, meeting, text="Use Postgres.", architectural=True, **how):
        record = Decision(text=text, architectural=architectural, evidence=said(text))
        return self.add(meeting, record, "minutes", **how)

    def adr(self, decision, key=None, **how):
        record = Adr(title="Postgres holds the queue", outcome="Postgres.", built_on=self.on(decision))
        return self.place(self.add(decision, record, "adr_writer", **how), key)

    def ticket(self, source, key=None, status="To Do", done=False, **how):
        name = self.add(
            source, Ticket(title="Speed up exports", built_on=self.on(source)), "ticket_writer", **how
        )
        return self.place(name, key, f"{JIRA}/{key}", status, done)

    def ship(self, source, number=None, status=None, repository="api", channel=None):
        """Add a task and return it. It has an approved plan, and a pull request if there is a number."""
        on = self.on(source)
        task = self._run(Task(title="Speed it up", repository=repository, branch="b", built_on=on), channel)
        plan = Plan(base=BASE, goal="Exports stream.", architecture="", stack="", tasks=(), built_on=on)
        plan = self.add(task, plan, "planner")
        if number:
            self.pull(plan, number, status, repository)
        return task

    def pull(self, on, number, status=None, repository="api"):
        fields = {"repository": repository, "branch": "b", "base": BASE, "changes": (), "body": ""}
        record = PullRequest(title="Stream exports", built_on=self.on(on), **fields)
        name, url = self.add(on, record, "pr_writer", "open"), f"{GITHUB}/acme/{repository}/pull/{number}"
        return self.place(name, f"acme/{repository}#{number}", url, status, status == "merged")

    def add(self, beside, record, agent, state="approved", days_ago=0, offline=False, **links):
        """Add a record to the run of `beside`. A link is given as `supersedes="REQ-001"`."""
        with self.database.write() as session:
            run = self._row(session, beside).run_id
            leg = session.scalar(select(LegRow.id).filter_by(run_id=run))
            step = StepRow(run_id=run, leg_id=leg, name=record.hash, attempt=next(_ATTEMPTS), position=0)
            step.agent, step.fixes, step.state, step.afresh = agent, [], "replaced", False
            if not offline and agent != "pr_writer":
                step.prompt, step.model = "5eed1234abcd", "claude-sonnet"
            session.add(step)
            session.flush()
            row = RecordRow(run_id=run, leg_id=leg, step_id=step.id, state="open", offline=offline, place=1)
            row.gate = agent != "pr_writer"
            records.insert(session, row, record)
            session.add_all(
                LinkRow(source=row.name, relation=r, target=t, live=True) for r, t in links.items()
            )
        if state != "open":
            self.review(row.name, state, days_ago)
        return row.name

    def review(self, name, verdict, days_ago=0):
        with self.database.write() as session:
            row, at = self._row(session, name), time.time() - days_ago * 86_400
            review = ReviewRow(
                hash=row.hash, shown="", notes=[], warnings=[], verdict=verdict, by=self.by, at=at
            )
            row.state = verdict
            row.reviews.append(review)

    def edit(self, name, text):
        with self.database.write() as session:
            row = self._row(session, name)
            records.revise(session, row, Requirement.model_validate(row.body | {"text": text}), self.by)
            row.state, row.author = "open", self.by

    def place(self, name, key, url=None, status=None, done=False):
        if key:
            with self.database.write() as session:
                self._row(session, name)
                session.merge(
                    PlaceRow(name=name, key=key, lookup=key.lower(), url=url, status=status, done=done)
                )
        return name

    def on(self, name):
        with self.database.read() as session:
            return (Ref(id=name, hash=session.scalar(select(RecordRow.hash).filter_by(name=name))),)

    def _row(self, session, name):
        """Return a record's row, and count its run as changed, as the engine would."""
        row = session.scalar(select(RecordRow).filter_by(name=name))
        session.execute(update(RunRow).filter_by(id=row.run_id).values(version=RunRow.version + 1))
        return row

    def _run(self, subject, channel, held=dt.date(2026, 3, 20)):
        with self.database.write() as session:
            run = RunRow(channel=channel or self.channel, started_by=self.by, held=held, state="active")
            run.undrawn = False
            session.add(run)
            session.flush()
            row = records.insert(session, RecordRow(run_id=run.id, state="given", offline=False), subject)
            leg = {"trigger": subject.kind, "subject": row.name, "subject_hash": row.hash, "finished": True}
            session.add(LegRow(run_id=run.id, **leg))
        return row.name
