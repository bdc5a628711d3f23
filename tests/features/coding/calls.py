"""Calls the tools as a coding agent would, and takes the dispatcher's part."""

from sqlalchemy import select

from bot.events.dispatcher import event_reader
from bot.events.inbox import EventInbox
from bot.features.coding.feature import FEATURE
from bot.store.tables import RunRow
from tests.support.runs import Driver

CENTS = "Amounts are stored as whole cents."
WHY = "Floats lost a cent in the tax totals."
ROUNDING = "Should a refund round up or down?"


def call(service, name, **arguments):
    tool = next(one for one in FEATURE.mcp_tools if one.name == name)
    return tool.run(service, tool.arguments(**arguments))


def propose(service, decision=CENTS, reason=WHY, **more):
    return call(service, "propose_decision", decision=decision, reason=reason, **more)


def outcome(service, sent):
    return call(service, "get_outcome", request=sent.request)


def deliver(engine):
    """Handle each waiting request twice, as after a crash, and return the runs that started."""
    inbox, (handler,) = EventInbox(engine.database), FEATURE.handlers
    before = run_ids(engine)
    for row in map(inbox.still_due, inbox.due(100)):
        for _ in range(2):
            handler.handle(engine, row.key, event_reader([handler]).validate_json(row.body))
        inbox.done(row)
    return [Driver(engine, run) for run in sorted(run_ids(engine) - before)]


def run_ids(engine):
    with engine.database.read() as session:
        return set(session.scalars(select(RunRow.id)))
