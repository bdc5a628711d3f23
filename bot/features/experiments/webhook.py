"""Takes the results that a job posts to the webhook."""

import hashlib

from agents.text import clipped
from bot.engine.core import Engine
from bot.engine.run import Refused
from bot.features.experiments import readers, runs
from bot.features.experiments.readers import envelope
from bot.store.runs import status_message
from bot.store.tables import UNASKED, RunRow


def attach_results(engine: Engine, body: bytes) -> list[str] | None:
    """Attach the results in a body. Return their decisions, or None if that body has come before."""
    origin = f"webhook {hashlib.sha256(body).hexdigest()}"
    if runs.has_started(engine, origin):
        return None
    try:
        sent = envelope.opened(readers.text_of(body))
    except readers.Unreadable as why:
        raise Refused(str(why)) from None
    named = sent.decision and clipped(sent.decision.upper(), 40)
    channel = runs.home_of(engine, named) if named else sent.channel
    if not channel or (sent.channel and sent.channel != channel):
        raise Refused(f"There is no decision {named}{' in that channel' * bool(sent.channel)}.")
    decisions = [one for one in runs.own(engine, channel) if not named or one.id == named]
    if not decisions:
        nowhere = f"No channel with the id {clipped(channel, 40)} has an open decision."
        raise Refused(f"{named} has been decided or withdrawn." if named else nowhere)
    found = runs.matched(sent.text, "A webhook's delivery", decisions, sent.run)
    row = RunRow(origin=origin, channel=channel, started_by=UNASKED)
    # Under the decision, so that a job that reports every epoch does not fill the channel.
    first = next(one for one in decisions if one.id in found.decisions)
    with engine.database.read() as session:
        row.thread = status_message(session, first.origin.run)
    return list(found.decisions) if runs.attach(engine, row, found) else None
