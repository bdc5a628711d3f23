"""Whatever an earlier version wrote opens whole, on both databases. Mend a failure with a migration."""

import datetime as dt
import sqlite3
from contextlib import closing
from types import SimpleNamespace

import pytest
import time_machine
from pydantic import ValidationError
from slack_bolt import App, BoltRequest
from slack_bolt.authorization import AuthorizeResult
from slack_sdk import WebClient
from sqlalchemy import column, func, select, table

from agents.records import Person, Ref
from bot.app import SLACK_FEATURES, SLACK_HANDLERS
from bot.engine.card_views import CardViews, SeenCard, as_seen
from bot.engine.ledger import has_arrived
from bot.engine.run import WORKING, kind_of
from bot.events.dispatcher import event_reader
from bot.features.digests import schedules
from bot.features.standups.routine import Routine
from bot.routes import ROUTING
from bot.routing import Approved, name_of
from bot.slack import clicks, modal_opening
from bot.slack.blocks import Message
from bot.slack.message_text import controls_of
from bot.slack.parts import STATUS
from bot.slack.services import SlackServices
from bot.store import embedding, schema
from bot.store.backup import back_up
from bot.store.database import Database
from bot.store.forget import ERASED
from bot.store.tables import (
    AuditRow,
    BlockerRow,
    InboxRow,
    IntentRow,
    LegRow,
    RecordRow,
    RevisionRow,
    RunRow,
    StepRow,
)
from bot.store.transfer import copy_to, last_id
from bot.wiring import HANDLERS
from evals.scenarios import fake_similarity
from evals.scenarios.given import CHANNEL, Given
from evals.scenarios.simulation import Simulation, World
from tests.stored.write import story
from tests.support.command import CLOSED
from tests.support.stored_databases import STORED
from tests.support.threads import thread

FINISH = {"finish": {"files": []}}
IMPLEMENTER = [
    # The feedback that waits, and then the plan, whose steps don't say exactly where their code goes.
    {"edit_file": {"path": "total.py", "old": "sum(amounts)", "new": "sum(amounts or [])"}},
    {"finish": {"files": ["total.py"]}},
    {"write_file": {"path": "tests/test_total.py", "text": "from total import total\n"}} | FINISH,
    {"write_file": {"path": "total.py", "text": "def total(amounts):\n    return sum(amounts)\n"}} | FINISH,
]


@pytest.fixture(params=STORED, ids=lambda stored: stored.name)
def stored(request):
    return request.param


@pytest.fixture
def original(stored, tmp_path):
    return stored.unpack(tmp_path / "original.db")


@pytest.fixture(params=["SQLite", "PostgreSQL"])
def simulation(request, stored, original, tmp_path):
    """This version on the stored database, an hour after its last entry."""
    if request.param == "SQLite":
        url = f"sqlite:///{stored.unpack(tmp_path / 'bot.db')}"
    else:
        copy_to(original, url := request.getfixturevalue("bare_postgres_url"))
    embedding.provide(fake_similarity.NAME, fake_similarity.SharedWords())
    given = story()[0].overlaid(Given(replies={"implementer": IMPLEMENTER}))
    with closing(Database(url)) as database:
        (then,) = rows(database, func.max(AuditRow.at))
        with time_machine.travel(dt.datetime.fromtimestamp(then + 3600, dt.UTC)) as clock:
            yield Simulation(database, ROUTING, given, World.of(given), clock)


def rows(database, what, *where):
    with database.read() as session:
        return session.scalars(select(what).where(*where)).unique().all()


def require_true_hashes(database):
    records = {row.id: row for row in rows(database, RecordRow)}
    for row, one in [
        *((row, row) for row in records.values()),
        *((records[one.record_id], one) for one in rows(database, RevisionRow)),
    ]:
        record = kind_of(ROUTING, row).model_validate(one.body)
        # Forgetting a meeting takes its words out of other records, and leaves their hashes.
        if all(mention.text != ERASED for mention in record.mentions):
            assert one.hash in hashes_of(record), f"{row.name} no longer has the hash that was stored"


def hashes_of(record):
    """Matching an owner's name to a user leaves the hash as it was with no user."""
    owner = getattr(record, "owner", None)
    unmatched = record.model_copy(update={"owner": Person(name=owner.name)}) if owner else record
    return record.hash, unmatched.hash


def require_every_row(original, database, but=None):
    with closing(sqlite3.connect(original)) as old, database.read() as session:
        for one in schema.tables_at(old.execute("SELECT * FROM alembic_version").fetchone()[0]):
            names = [key.name for key in one.primary_key] + ["hash"] * ("hash" in one.c)
            keys = select(*map(column, names)).select_from(table(one.name))
            before = {tuple(map(str, row)) for row in old.execute(str(keys))}
            assert before, f"{one.name} was stored empty"
            assert one.name == but or before <= {tuple(map(str, row)) for row in session.execute(keys)}, (
                one.name
            )
        for name, last in old.execute("SELECT * FROM sqlite_sequence"):
            assert last_id(session.connection(), name) >= last, f"{name} would give an id again"


def test_it_opens_whole(simulation, original):
    engine, database = simulation.engine, simulation.engine.database
    require_every_row(original, database)
    require_true_hashes(database)
    posted = set(rows(database, IntentRow.key, IntentRow.key.startswith("slack ")))
    drawn = set()
    for number in rows(database, RunRow.id):
        with engine.view(number) as run:
            run.transcript()
            drawn |= {f"slack {number} {name}" for name in thread(run)}
    assert posted
    assert posted <= drawn, "Messages that are in Slack would be deleted."
    events = event_reader([*HANDLERS, *SLACK_HANDLERS])
    assert [events.validate_json(body) for body in rows(database, InboxRow.body, InboxRow.due > 0)]
    assert schedules.schedule_of(engine, CHANNEL)
    assert Routine.of(engine, CHANNEL)


def test_its_meetings_keep_their_messages_and_buttons(simulation, stored):
    engine, database = simulation.engine, simulation.engine.database
    posted = set(rows(database, IntentRow.key, IntentRow.key.startswith("slack ")))
    meetings = rows(database, RecordRow.run_id, RecordRow.kind == "meeting")
    drawn, buttons = set(), set()
    for number in (one for one in meetings if f"slack {one} {STATUS}" in posted):
        with engine.view(number) as run:
            parts = {name: part.message for name, part in thread(run).items() if part.ready}
        parts = {name: one for name, one in parts.items() if isinstance(one, Message)}  # No file was stored.
        drawn |= {f"slack {number} {name}" for name in parts}
        controls = (one for message in parts.values() for one in controls_of({"blocks": message.blocks}))
        buttons |= {(one.get("action_id"), one.get("value")) for one in controls}
    assert set() != drawn <= posted, "Messages would be posted again."
    verdicts = {(one["action_id"], one["value"]) for one in stored.buttons("approve", "reject", "rest")}
    assert set() != {one for one in verdicts if int(one[1].split()[0]) in meetings} <= buttons


class Slack:
    """Delivers a click to the real listeners, and keeps the modals that they show."""

    def __init__(self, engine):
        self.views = {}
        members = SimpleNamespace(
            may_approve=lambda *_: True,
            users={"U1": SimpleNamespace(names=("Ana Ruiz",), id="U1")},
        )
        api = SimpleNamespace(call=self.show)
        message_sync = SimpleNamespace(redraw_now=lambda *_: None)
        desk = SlackServices(engine, api, members, message_sync, None, features=SLACK_FEATURES)
        self.app = App(
            client=WebClient(base_url=CLOSED),
            authorize=lambda: AuthorizeResult(enterprise_id=None, team_id="T1", bot_token="xoxb-dummy"),
            request_verification_enabled=False,
            process_before_response=True,
        )
        clicks.listen(self.app, desk)

    def show(self, method, view, view_id=None, **_):
        self.views[view_id := view_id or f"V{len(self.views)}"] = view
        return {"view": {"id": view_id}}

    def press(self, button):
        body = {"type": "block_actions", "team": {"id": "T1"}, "user": {"id": "U1"}, "trigger_id": "1"}
        answer = self.app.dispatch(BoltRequest(body=body | {"actions": [button]}, mode="socket_mode"))
        assert answer.status == 200, button  # With no response URL, a refusal is an error.


def test_its_buttons_still_work_and_its_runs_go_on(simulation, stored):
    engine, database, slack = simulation.engine, simulation.engine.database, Slack(simulation.engine)
    known = clicks.buttons(SLACK_FEATURES).keys()
    assert {button["action_id"].split()[0] for button in stored.buttons()} <= known

    cards = {tuple(one["value"].split()) for one in stored.buttons("approve", "reject", "reopen", "edit")}
    for number in {card[0] for card in cards}:
        with engine.view(int(number)) as run:
            views = CardViews(run)
            assert all(as_seen(run, views, SeenCard(*card[1:])) for card in cards if card[0] == number)

    modals = [stored.buttons(name)[0] for name in ("context", "document", "edit", "redo", "answer", "add")]
    for button in modals:
        slack.press(button)
    assert sum(view["title"]["text"] != modal_opening.TITLE for view in slack.views.values()) == len(modals)

    unfinished = rows(database, StepRow, StepRow.state.in_(WORKING))
    (last_step,) = rows(database, func.max(StepRow.id))
    gates = {row.name: row for row in rows(database, RecordRow, RecordRow.waits_since > 0)}
    for button in stored.buttons("approve"):
        if button["value"].split()[1] in gates:
            slack.press(button)
    assert set(rows(database, RecordRow.state, RecordRow.name.in_(gates))) == {"approved"}
    # A step that can have no work is idle at once, and is never queued.
    begun = rows(database, StepRow.leg_id, StepRow.id > last_step, StepRow.state.in_(("queued", "idle")))
    set_off = {(leg.subject, leg.trigger) for leg in rows(database, LegRow, LegRow.id.in_(begun))}
    routes = {(name, name_of(Approved(kind_of(ROUTING, row)))) for name, row in gates.items()}
    assert {route for route in routes if ROUTING.route(route[1])} <= set_off != set()

    (failed,) = rows(database, StepRow, StepRow.state == "failed")
    (retry,) = [one for one in stored.buttons("again") if one["value"] == f"{failed.run_id} {failed.id}"]
    slack.press(retry)
    slack.press(next(one for one in stored.buttons("standup") if one["action_id"] == "standup clear"))
    assert rows(database, BlockerRow.cleared_by) == ["Ana Ruiz"]

    with database.read() as session:
        for step in unfinished:
            engine.queue.put(session, step, "steps")
    simulation.run_steps()
    assert [one for one in simulation.trace.attempts if "internal error" in one.says] == []
    assert {one.state for one in simulation.trace.attempts if one.role == "implementer"} == {"done"}
    assert set(rows(database, StepRow.state, StepRow.id.in_([step.id for step in unfinished]))) <= {
        "done",
        "idle",
    }
    (half_done,) = rows(
        database, RecordRow, RecordRow.run_id == failed.run_id, RecordRow.kind == "pull request"
    )
    effects = [half_done, *(row for row in gates.values() if kind_of(ROUTING, row) in ROUTING.writes)]
    with database.read() as session:
        assert [
            row.name for row in effects if not has_arrived(session, Ref(id=row.name, hash=row.hash))
        ] == []


def test_this_version_can_back_it_up_before_upgrading_it(original, tmp_path):
    back_up(f"sqlite:///{original}", tmp_path / "backup.db")
    with closing(Database(f"sqlite:///{tmp_path}/backup.db")) as database:
        require_every_row(
            original, database, but="catch_up"
        )  # A restored bot starts as if for the first time.


@pytest.mark.parametrize(
    ("now", "then", "fault"),
    [
        ("'requirement',", "'need',", AssertionError),
        ('"architectural":', '"structural":', ValidationError),
        ('"speaker": "Ana Ruiz"', '"speaker": "ana ruiz"', AssertionError),
    ],
    ids=["a kind is renamed", "a field is renamed", "a hash comes out differently"],
)
def test_it_would_be_noticed_if(now, then, fault, tmp_path):
    file = STORED[0].unpack(tmp_path / "bot.db", lambda sql: sql.replace(now, then))
    with closing(Database(f"sqlite:///{file}")) as database, pytest.raises(fault):
        require_true_hashes(database)


def test_a_lost_row_would_be_noticed(tmp_path):
    original = STORED[0].unpack(tmp_path / "original.db")
    file = STORED[0].unpack(tmp_path / "bot.db", lambda sql: f"{sql}DELETE FROM reviews WHERE id = 1;")
    with closing(Database(f"sqlite:///{file}")) as database, pytest.raises(AssertionError, match="reviews"):
        require_every_row(original, database)
