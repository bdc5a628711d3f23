"""Takes the results that a job posts to the webhook."""

import hashlib
import json
import re
from contextlib import suppress
from dataclasses import dataclass

from agents.text import clipped
from bot.engine.core import Engine
from bot.engine.run import Refused
from bot.features.experiments import readers, runs
from bot.store.runs import status_message
from bot.store.tables import UNASKED, RunRow

FIELDS = ("decision", "channel")
_LINE = re.compile(rf"(?i)\s*# *({'|'.join(FIELDS)}|run) *[:=] *([^\n]*)\n")


@dataclass(frozen=True)
class Envelope:
    """A webhook's results, and where they are to go. That is in the body, so that the signature covers it."""

    text: str
    decision: str | None = None
    channel: str | None = None
    run: str | None = None
    """A name for results that have none."""


def attach_results(engine: Engine, body: bytes) -> list[str] | None:
    """Attach the results in a body. Return their decisions, or None if that body has come before."""
    origin = f"webhook {hashlib.sha256(body).hexdigest()}"
    if runs.has_started(engine, origin):
        return None
    try:
        sent = _parse_envelope(readers.text_of(body))
    except readers.Unreadable as why:
        raise Refused(str(why)) from None
    named = sent.decision and clipped(sent.decision.upper(), 40)
    channel = runs.channel_of(engine, named) if named else sent.channel
    if not channel or (sent.channel and sent.channel != channel):
        raise Refused(f"There is no decision {named}{' in that channel' * bool(sent.channel)}.")
    decisions = [
        decision for decision in runs.undecided_in(engine, channel) if not named or decision.id == named
    ]
    if not decisions:
        nowhere = f"No channel with the id {clipped(channel, 40)} has an open decision."
        raise Refused(f"{named} has been decided or withdrawn." if named else nowhere)
    found = runs.matched(sent.text, "A webhook's delivery", decisions, sent.run)
    row = RunRow(origin=origin, channel=channel, started_by=UNASKED)
    # Under the decision, so that a job that reports every epoch does not fill the channel.
    first = next(decision for decision in decisions if decision.id in found.decisions)
    with engine.database.read() as session:
        row.thread = status_message(session, first.origin.run)
    return list(found.decisions) if runs.attach(engine, row, found) else None


def _parse_envelope(text: str) -> Envelope:
    """Read the destination from a body's leading comment lines, or from the keys of its JSON object."""
    fields: dict[str, str] = {}
    while line := _LINE.match(text):
        fields[line[1].lower()], text = line[2].strip(), text[line.end() :]
    body, fault = None, ""
    with suppress(RecursionError):
        try:
            body = json.loads(text) if text.lstrip().startswith("{") else None
        except ValueError as error:
            fault = f" It is not one valid JSON object either: {error}."
    if isinstance(body, dict) and not fields.keys() & FIELDS:
        fields |= {name: str(body.pop(name)) for name in FIELDS if name in body}
        if "results" in body and isinstance(body.get("run"), str):
            fields["run"] = body.pop("run")
        inner = body["results"] if isinstance(body.get("results"), str) or list(body) == ["results"] else body
        text = inner if isinstance(inner, str) else json.dumps(inner)
    if not any(map(fields.get, FIELDS)):
        raise readers.Unreadable(
            "The body names no decision or channel. Begin it with the line “# decision: EXP-001”, or give a "
            f"JSON object the key “decision” or “channel”.{fault}"
        )
    return Envelope(text, **fields)
