"""Writes a project's synthetic history straight into its database. Only its length varies."""

import datetime as dt
import math
import random
import time
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import insert, select

from agents.interfaces.activity import HOUR
from agents.records import Mention, Note, Person, Record, Ref
from agents.records.item import Item
from agents.records.meeting import Meeting
from agents.records.minutes import Action, Closure, Decision, Minutes, Question
from agents.records.publication import File, Publication
from agents.records.requirement import Priority, Requirement
from agents.records.ticket import Ticket
from agents.records.transcript import Evidence
from agents.requirements.evidence_checker import Support
from bot import transcripts
from bot.cli import terminal
from bot.queries import indexing
from bot.settings import Settings
from bot.store import embedding, similarity
from bot.store.database import Database
from bot.store.links import BUILT_ON, MENTIONS
from bot.store.similarity import Known, Similarity
from bot.store.tables import (
    AuditRow,
    CallRow,
    CaseRow,
    CounterRow,
    IntentRow,
    LegRow,
    LinkRow,
    PlaceRow,
    RecordRow,
    ReviewRow,
    RevisionRow,
    Row,
    RunRow,
    StepRow,
    TranscriptRow,
)
from evals.speed.meeting import ACTIONS, DECISIONS, QUESTIONS, REQUIREMENTS, SPEAKERS, sentence, transcript

TABLES = (
    *(RunRow, LegRow, StepRow, RecordRow, RevisionRow, ReviewRow, LinkRow, PlaceRow, CallRow),
    *(TranscriptRow, IntentRow, CaseRow, AuditRow),
)
BETWEEN = 8 * HOUR
RECENT = 30
"""The latest meetings, which are the same at any size. Their actions and tickets are still open."""
UNREVIEWED = 2
TICKETS = 4
NEVER_CLOSED = 0.03
NEVER_REVIEWED = 0.02
MESSAGES = 9
PER_MEETING = (
    2
    + 3 * REQUIREMENTS
    + 2 * DECISIONS
    + (3 - NEVER_CLOSED) * ACTIONS
    + (2 - NEVER_CLOSED) * QUESTIONS
    + TICKETS
)
"""Records, with their notes and closures."""
AGENTS = ("minutes", "requirement_extractor", "commitment_tracker", "evidence_checker", "priority_classifier")


def write(database: Database, records: int, channel: str, thread: str, people: Sequence[Person]) -> str:
    """Write about so many records, and return the id of a recent requirement that has a ticket.

    All runs share one thread, to link to.
    """
    history = _History(channel, thread, people)
    unclosed = RECENT * (ACTIONS + QUESTIONS)
    _write(database, history, round((records + unclosed) / PER_MEETING), UNREVIEWED)
    return history.traced


def write_unreviewed(database: Database, gates: int, channel: str, thread: str, uploader: Person) -> None:
    meetings = math.ceil(gates / (REQUIREMENTS + DECISIONS + ACTIONS))
    _write(database, _History(channel, thread, [uploader]), meetings, unreviewed=meetings)


def write_in_full(
    database: Database, meetings: int, channel: str, thread: str, people: Sequence[Person]
) -> str:
    """Write so many meetings, with all else that they leave behind.

    That is transcripts, messages, published files, review cases, the audit log, and some cards that nobody
    reviewed.
    """
    history = _FullHistory(channel, thread, people)
    _write(database, history, meetings, unreviewed=1)
    return history.traced


def index(home: Path) -> None:
    """Build the search index, and store a vector for each record that later drafts are compared with.

    The vectors are blends of a few real ones. They cost a search as much, and take no time to make.
    """
    closed = "http://127.0.0.1:9"
    settings = Settings(home=home, slack_api_url=closed, anthropic_base_url=closed)
    model, chance = settings.config.similarity_model, np.random.default_rng(0)
    texts = [sentence(random.Random(seed), 16) for seed in range(100)]
    samples = np.stack(list(embedding.load(model).embed(texts)))

    def blends(count: int) -> NDArray[np.float32]:
        mixed = sum(
            samples[chance.integers(0, len(samples), count)] * chance.random((count, 1)) for _ in "abc"
        )
        return np.asarray(mixed / np.linalg.norm(mixed, axis=1, keepdims=True), "<f4")

    def compact(texts: Sequence[str]) -> list[bytes]:
        return [row.tobytes() for row in np.rint(blends(len(texts)) * similarity.SCALE).astype("i1")]

    with terminal.engine_for(settings, url=settings.bot_database) as engine:
        indexing.index_terms(engine, lambda: True)
        indexing.index_meanings(engine, lambda: True, embed=compact, batch=5000)
        with engine.database.write() as session:
            compared = RecordRow.kind.in_((Requirement.kind, Decision.kind, Action.kind))
            columns = select(RecordRow.name, RecordRow.hash, RecordRow.body["text"].as_string())
            rows, stored = session.execute(columns.where(compared)).all(), Similarity(engine.database, model)
            session.add_all(
                stored.row(Known(text, Ref(id=name, hash=hash)), vector.tobytes())
                for (name, hash, text), vector in zip(rows, blends(len(rows)), strict=True)
            )


def _write(database: Database, history: "_History", meetings: int, unreviewed: int) -> None:
    with database.write() as session:
        for age in range(meetings, 0, -1):
            history.meeting(age, reviewed=age > unreviewed)
            if age % 100 == 1:
                for table in filter(history.rows.get, TABLES):
                    session.connection().execute(insert(table), history.rows.pop(table))
        session.add_all(CounterRow(prefix=prefix, last=last) for prefix, last in history.names.items())


class _History:
    def __init__(self, channel: str, thread: str, people: Sequence[Person]) -> None:
        self._channel, self._thread, self._people, self._now = channel, thread, people, time.time()
        self._ids: Counter[type[Row]] = Counter()
        self._open: list[tuple[Ref, Action | Question]] = []
        self._earlier: Ref | None = None
        self.rows: defaultdict[type[Row], list[dict[str, Any]]] = defaultdict(list)
        self.names: Counter[str] = Counter()
        self.traced = ""

    def meeting(self, age: int, reviewed: bool) -> None:
        chance = self._chance = random.Random(age)
        self._at = self._now - (age - 1) * BETWEEN - 60
        self._day = dt.datetime.fromtimestamp(self._at, dt.UTC).date()
        self._reviewed = reviewed
        self._begin(Meeting(title=sentence(chance, 3), date=self._day, speakers=SPEAKERS))
        self._add(Minutes(summary=sentence(chance, 70)), "open")
        if reviewed and age > RECENT:
            self._close()
        for number in range(REQUIREMENTS):
            requirement = self._gate(Requirement(type="functional", **self._said()), reject=number == 7)
            if self._reviewed and number < TICKETS:
                self._ticket(requirement, done=age > RECENT and chance.random() > NEVER_CLOSED)
            if self._reviewed and number == TICKETS:
                if self._earlier and age % 2:
                    self._link(requirement.id, "supersedes", self._earlier.id)
                self._earlier = requirement
        for _ in range(DECISIONS):
            self._decision()
        for _ in range(ACTIONS):
            due = self._day + dt.timedelta(7) if chance.random() < 0.6 else None
            action = Action(owner=chance.choice(self._people), due=due, **self._said())
            self._open.append((self._gate(action), action))
        for _ in range(QUESTIONS):
            question = Question(**self._said())
            self._open.append((self._add(question, "open"), question))

    def _begin(self, meeting: Meeting) -> None:
        started = {"started_by": self._people[0].user, "started_at": self._at, "held": self._day}
        where = {"channel": self._channel, "thread": self._thread}
        self._run = self._row(RunRow, state="active", undrawn=False, **where, **started)
        subject = self._add(meeting, "given", of_a_step=False)
        walked = {"subject": subject.id, "subject_hash": subject.hash, "finished": True}
        self._leg = self._row(LegRow, run_id=self._run, trigger=Meeting.kind, **walked)
        for agent in AGENTS:
            slot = {"leg_id": self._leg, "name": agent, "agent": agent, "attempt": 1, "position": 0}
            step = self._row(StepRow, run_id=self._run, state="done", fixes=[], afresh=False, **slot)
            self._row(CallRow, run_id=self._run, step_id=step, model="m", at=self._at, settled=True, usd=0.04)

    def _decision(self) -> None:
        self._gate(Decision(**self._said()))

    def _close(self) -> None:
        for ref, item in self._open:
            if self._chance.random() > NEVER_CLOSED:
                mention = Mention(relation="closes", ref=ref, text=item.text, held=self._day)
                outcome = "done" if isinstance(item, Action) else "answered"
                fields = {"item": ref.id, "outcome": outcome, "mentions": (mention,), **self._said()}
                closure = self._gate(Closure.model_validate(fields))
                self._link(closure.id, "closes", ref.id)
                self._link(closure.id, MENTIONS, ref.id)
        self._open = []

    def _ticket(self, source: Ref, done: bool) -> None:
        ticket = self._gate(Ticket(title=sentence(self._chance, 8), built_on=(source,), source=source.id))
        key, self.traced = ticket.id.replace("TKT", "TASK"), source.id
        self._link(ticket.id, BUILT_ON, source.id)
        place = {"name": ticket.id, "key": key, "lookup": key.lower(), "url": f"https://jira.example/{key}"}
        seen = {"status": "Done" if done else "To Do", "done": done, "moved_at": self._at}
        self.rows[PlaceRow].append(place | seen)

    def _gate(self, record: Record, reject: bool = False) -> Ref:
        state = ("rejected" if reject else "approved") if self._reviewed else "open"
        ref, number = self._add(record, state, gate=True), self._ids[RecordRow]
        notes: list[Note] = []
        if isinstance(record, Requirement | Decision | Action):
            notes.append(Support(about=ref, verdict="agreed"))
        if isinstance(record, Requirement):
            notes.append(Priority(about=ref, level="P1"))
        for note in notes:
            self._add(note, "given")
        if self._reviewed:
            shown = {"shown": "", "notes": [number + 1 + n for n in range(len(notes))], "warnings": []}
            who = {"verdict": state, "by": self._people[0].user, "at": self._at}
            self._row(ReviewRow, record_id=number, hash=ref.hash, **shown, **who)
        return ref

    def _add(self, record: Record, state: str, gate: bool = False, of_a_step: bool = True) -> Ref:
        self.names[record.prefix] += 1
        ref = Ref(id=f"{record.prefix}-{self.names[record.prefix]:03}", hash=record.hash)
        revision = {"hash": ref.hash, "body": record.model_dump(mode="json")}
        agent = {Support: 3, Priority: 4, Closure: 2, Requirement: 1}.get(type(record), 0)
        number = self._row(
            RecordRow,
            name=ref.id,
            kind=record.kind,
            run_id=self._run,
            leg_id=self._leg if of_a_step else None,
            step_id=self._ids[StepRow] - len(AGENTS) + 1 + agent if of_a_step else None,
            state=state,
            gate=gate,
            waits_since=self._at if gate and state == "open" else None,
            place=None if state == "given" else self._ids[RecordRow],
            checked_as=ref.hash,
            offline=False,
            **revision,
        )
        self._row(RevisionRow, record_id=number, at=self._at, **revision)
        return ref

    def _said(self) -> dict[str, Any]:
        text, line = sentence(self._chance, 16), self._chance.randrange(1, 700)
        said = Evidence(line=line, speaker=SPEAKERS[0], start=line * 5, end=line * 5 + 4, quote=text)
        return {"text": text, "evidence": (said,)}

    def _link(self, source: str, relation: str, target: str) -> None:
        self.rows[LinkRow].append({"source": source, "relation": relation, "target": target, "live": True})

    def _row(self, table: type[Row], **values: Any) -> int:
        self._ids[table] += 1
        self.rows[table].append({"id": self._ids[table], **values})
        return self._ids[table]


class _FullHistory(_History):
    def meeting(self, age: int, reviewed: bool) -> None:
        self._files: list[File] = []
        super().meeting(age, reviewed)
        name, files = f"MTG-{self._run:03}", tuple(self._files)
        self._add(
            Publication(run=self._run, meeting=name, date=self._day, files=files, is_masked=True), "open"
        )

    def _begin(self, meeting: Meeting) -> None:
        super()._begin(meeting)
        body = transcripts.read(transcript(-self._run)).model_dump_json()
        self.rows[TranscriptRow].append({"run_id": self._run, "body": body})
        for number in range(MESSAGES):
            key, posted = f"slack {self._run} part {number}", f"{self._at:.0f}.{number:06}"
            message = {"key": key, "marker": key, "claimed_at": self._at, "receipt": posted, "content": ""}
            self.rows[IntentRow].append({"run_id": self._run, **message})

    def _decision(self) -> None:
        reviewed = self._reviewed
        self._reviewed = reviewed and self._chance.random() > NEVER_REVIEWED
        super()._decision()
        self._reviewed = reviewed

    def _gate(self, record: Record, reject: bool = False) -> Ref:
        ref = super()._gate(record, reject)
        if self._reviewed and not reject and isinstance(record, Item):
            path, text = f"{record.kind}s/{ref.id}.md", record.model_dump_json(indent=2)
            self._files.append(
                File(id=ref.id, path=path, text=text, headline=record.text, approver=SPEAKERS[0])
            )
        if self._reviewed:
            outcome, by, body = (
                "rejected" if reject else "approved",
                self._people[0].user,
                record.model_dump(mode="json"),
            )
            self._row(AuditRow, run_id=self._run, at=self._at, actor=by, action=outcome, subject=ref.id)
            self._row(
                CaseRow,
                run_id=self._run,
                channel=self._channel,
                record=ref.id,
                kind=record.kind,
                step_id=self._ids[StepRow],
                agent="requirement_extractor" if isinstance(record, Requirement) else "minutes",
                prompt="0" * 20,
                meeting=f"MTG-{self._run:03}",
                outcome=outcome,
                drafted=body,
                kept=None if reject else body,
                seconds=self._chance.uniform(10, 1000),
                by=by,
                at=self._at,
            )
        return ref
