"""`python -m tests.stored.write VERSION` stores a database. A released one is never rewritten."""

import datetime as dt
import json
import sqlite3
import sys
import time
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import time_machine
import yaml
from sqlalchemy import func, select

from agents.model.meter import Usage
from agents.records import Person
from bot.engine import control
from bot.engine.budget import StepMeter
from bot.engine.checkpoint import StepCheckpoint
from bot.engine.ledger import Ledger, WriteRequest
from bot.events.inbox import EventInbox
from bot.events.requests import ShipRequest
from bot.features.actions import ownership, switch
from bot.features.digests import schedules
from bot.features.documents import indexing as documents
from bot.features.standups import people, summaries, turns
from bot.features.standups.routine import Routine
from bot.features.tokens import tokens
from bot.queries import indexing
from bot.routes import ROUTING
from bot.slack.blocks import Message, button_behind
from bot.slack.events import Invitation
from bot.store import embedding, names
from bot.store.database import Database
from bot.store.runs import message_key
from bot.store.tables import (
    CatchUpRow,
    CursorRow,
    GlossaryRow,
    HomeRow,
    PageRow,
    PrivateChannelRow,
    ProposalRow,
    RecipientRow,
    RecordRow,
    ReminderRow,
    RoomRow,
    Row,
    RunRow,
    StepRow,
    SuspendedLinkRow,
)
from evals.scenarios import fake_similarity, scenario
from evals.scenarios.events import AnyEvent
from evals.scenarios.fake_repository import FakeRepository
from evals.scenarios.given import CHANNEL, Data, Given
from evals.scenarios.runner import START
from evals.scenarios.simulation import Simulation, World
from tests.support.stored_databases import Stored
from tests.support.threads import thread


class Steer(Data, frozen=True):
    """Someone replies in the thread of this `record`."""

    steer: str
    record: str
    hold: bool = False

    def apply(self, simulation):
        control.reply(simulation.engine, simulation.run_of(self.record), self.steer, self.steer, "ana")


class Act(Data, frozen=True):
    given: Given = Given()
    when: list[Steer | AnyEvent]


def story():
    """What is given throughout, and the acts."""
    acts = [Act.model_validate(one) for one in _read(Path(__file__).with_name("story.yaml"))]
    return Given.model_validate(_read(scenario.FOLDER / scenario.SHARED)).overlaid(acts[0].given), acts


def _read(path):
    return yaml.safe_load(path.read_text("utf-8"))


def write(stored):
    embedding.provide(fake_similarity.NAME, fake_similarity.SharedWords())
    with (
        TemporaryDirectory() as home,
        closing(Database(f"sqlite:///{home}/bot.db")) as database,
        time_machine.travel(START) as clock,
    ):
        given, (*acts, last) = story()
        world = World.of(given)
        for act in acts:
            its = given.overlaid(act.given)
            scene = replace(world, files=FakeRepository(its)) if act.given.checks else world
            simulation = _play(act, Simulation(database, ROUTING, its, scene, clock))
        _keep_a_routine(simulation)
        simulation = _play(last, Simulation(database, ROUTING, given.overlaid(last.given), world, clock))
        _be_at_work(simulation)
        buttons = _post(simulation.engine)
        _require_everything(database)
        with closing(sqlite3.connect(database.name)) as connection:
            stored.dump.write_text("\n".join(connection.iterdump()) + "\n", "utf-8")
    lines = (json.dumps(button, ensure_ascii=False) + "\n" for button in buttons)
    stored.button_file.write_text("".join(lines), "utf-8")


def _play(act, simulation):
    simulation.trace.calls.clear()
    simulation.trace.attempts.clear()
    simulation.world.github.said.clear()
    for event in act.when:
        event.apply(simulation)
        if not event.hold:
            simulation.run_steps()
    assert not simulation.trace.errors, simulation.trace.errors
    return simulation


def _keep_a_routine(simulation):
    engine, routine = simulation.engine, Routine(zone="Europe/Madrid")
    schedules.set_schedule(engine, CHANNEL, schedules.Schedule(zone=routine.zone))
    routine.save(engine, CHANNEL)
    bo = people.join(engine, CHANNEL, "U2", "Bo Lind", "Europe/Stockholm")
    ana = people.join(engine, CHANNEL, "U1", "Ana Ruiz", routine.zone)
    people.set_away(engine, ana, None, simulation.today + dt.timedelta(7))
    turns.submit(
        engine, routine, bo, simulation.today, {"next": "The export.", "blocked": "Staging is down."}
    )
    summaries.close(engine, routine, CHANNEL, simulation.today)
    simulation.run_steps()
    indexing.keep_up(engine)
    documents.poll(engine)
    tokens.make(simulation.service(CHANNEL), "laptop")
    with engine.change(1) as run:
        ownership.record(run, ownership.actions_of(run)[0], "accepted", "U2")
    switch.turn(simulation.service(CHANNEL), on=False)


def _be_at_work(simulation):
    """What the stand-ins for Claude, git and Slack leave out. The bot stopped in mid-step."""
    engine, database = simulation.engine, simulation.engine.database
    with database.write() as session:
        step = session.scalars(select(StepRow).filter_by(state="queued").order_by(StepRow.id)).first()
        step.state, step.starts, step.started_at = "running", 1, time.time()
        names.remember(session, session.get_one(RunRow, 1), Person(name="Bo Lind", user="U2"))
        page = session.scalars(select(PageRow)).first()
        session.add(ProposalRow(archive=page.archive, run_id=page.run_id, branch="records", state="merged"))
        session.add(PrivateChannelRow(channel="CPRIVATE"))
        session.add(SuspendedLinkRow(source=page.name, relation="supersedes", target="DEC-999"))
        session.add(CursorRow(channel=CHANNEL, joined_at=step.started_at, read_to=step.started_at))
        session.add(CatchUpRow(id=1))
        session.add(RoomRow(code="81234567890", service="Zoom", channel=CHANNEL, since=step.started_at))
        session.add(GlossaryRow(channel=CHANNEL, heard="cue", meant="Queue", run_id=1))
        session.add(HomeRow(user="U2", run_id=page.run_id, member=True))
        session.add(RecipientRow(run_id=1, user="U2", conversation="D2", told=["ACT-001"]))
        session.add(
            ReminderRow(user="U2", day=simulation.today, action="ACT-001", run_id=1, conversation="D2")
        )
    meter = StepMeter(engine, step, CHANNEL)
    meter.settle(meter.reserve("claude-sonnet-4-5", 0.25), Usage(1200, 300, 0, 0, 0.0081))
    meter.reserve("claude-sonnet-4-5", 0.25)
    meter.remember("a request", '{"requirements": []}')
    StepCheckpoint(engine, simulation.latest_step("reviewer")).save("an earlier loop", "{}")
    Steer(steer="Keep it short.", record="PLAN-006").apply(simulation)
    inbox = EventInbox(database)
    inbox.store("invited", Invitation(channel=CHANNEL))
    inbox.done(inbox.still_due("invited"))
    inbox.store("ship", ShipRequest(channel=CHANNEL, by="ana", words="Round an invoice"))


def _post(engine):
    """Puts each message in the ledger, and gives the buttons of them all."""
    with engine.database.read() as session:
        runs = session.scalars(select(RunRow.id).order_by(RunRow.id)).all()
    buttons = []
    for number in runs:
        with engine.view(number) as run:
            parts = {name: part.message for name, part in thread(run).items() if part.ready}
        for place, (name, message) in enumerate(parts.items()):
            if isinstance(message, Message):
                ts = f"{int(time.time()) + number}.{place:06}"
                errand = WriteRequest(message_key(number, name), lambda _, ts=ts: ts, lambda _: None, 0, True)
                Ledger(engine.database).create(replace(errand, run=number, content=message.hash))
                buttons += _buttons_in(list(message.blocks))
        with engine.database.write() as session:
            session.get_one(RunRow, number).undrawn = False
    return buttons


def _buttons_in(node):
    if isinstance(node, dict) and node.get("type") == "overflow":
        return _buttons_in([button_behind(option) for option in node["options"]])
    if isinstance(node, dict) and node.get("type") == "button" and "value" in node:
        return [{"label": node["text"]["text"], "action_id": node["action_id"], "value": node["value"]}]
    inside = node.values() if isinstance(node, dict) else node if isinstance(node, list | tuple) else ()
    return [button for child in inside for button in _buttons_in(child)]


def _require_everything(database):
    """So that a new table, kind or gate has to be given a part in the story."""
    with database.read() as session:
        count = select(func.count())
        empty = [
            name for name, one in Row.metadata.tables.items() if not session.scalar(count.select_from(one))
        ]
        kinds = set(session.scalars(select(RecordRow.kind)))
        gates = set(session.scalars(select(RecordRow.kind).filter_by(state="open")))
        states = set(session.scalars(select(StepRow.state)))
    lacking = {
        "rows in": empty,
        "records of": ROUTING.kinds.keys() - kinds,
        "open gates of": {kind.kind for kind in ROUTING.gates} - gates,
        "steps that are": {"queued", "running", "failed", "asking"} - states,
    }
    if gaps := [f"{what} {', '.join(sorted(names))}" for what, names in lacking.items() if names]:
        sys.exit(f"The story leaves no {'; no '.join(gaps)}.")


if __name__ == "__main__":
    write(Stored(sys.argv[1])) if len(sys.argv) == 2 else sys.exit("Usage: python -m tests.stored.write NAME")
