"""`/countersign why`: one record's chain, or else the project's gaps and the way to its reports."""

import re
import time
from dataclasses import replace

from agents.interfaces.activity import TeamPull
from agents.records.board import Board
from agents.reports.lookup import named_by
from agents.reports.work import known_as
from agents.text import clipped, counted
from bot.engine.run import Refused
from bot.features.tracing import board
from bot.features.tracing.slack import chain_message, document_blocks, team_blocks
from bot.integrations.project import key_in_link
from bot.queries.reports import ProjectReports
from bot.routing import agents_in
from bot.service import Service
from bot.slack import blocks as b
from bot.slack.blocks import Block, Message
from bot.slack.commands import Command
from bot.slack.feature import SlackFeature
from bot.slack.services import SlackServices

USAGE = "Name a record, an issue, an ADR or a pull request, such as REQ-007, TASK-12, ADR-0004 or #12."
POSTING_WAIT = 5
"""Seconds to wait for a new board's message, in order to link to it."""


def _on_command(services: SlackServices, command: Command) -> Message:
    service, words = services.service(command.user, command.channel), " ".join(command.text.split())
    service.require_presence()
    return _trace(services, service, words) if words else _overview(services, service)


def _run_agent(services: SlackServices, name: str, command: Command) -> Message | None:
    """Lead to the reports, whose agents cover the whole project and take no text."""
    is_report = any(agent.name == name for agent in agents_in(services.engine.routing.route(Board.kind)))
    return _on_command(services, replace(command, text="")) if is_report else None


def _trace(services: SlackServices, service: Service, words: str) -> Message:
    name = _key(words)
    records = {known_as(one).lower(): one for one in service.search(name)}
    outside = {one.key.lower(): one for one in service.team_work.named(name)}
    labels = {key: known_as(one) for key, one in records.items()}
    # A record wins over an issue whose key is like its id. Only #12 can mean several things.
    labels |= {key: one.key for key, one in outside.items() if "#" in key or not records}
    documents = {} if labels else {one.name: one for one in service.documents.named(name)}
    labels |= {path: path for path in documents}
    if not labels:
        # The same for what is hidden from this channel as for what does not exist.
        raise Refused(f"This channel has no record of “{clipped(words, 100)}”. {USAGE}")
    if len(labels) > 1:
        raise Refused(f"Say which one: {' or '.join(labels.values())}.")
    ((key, asked),) = labels.items()
    if key in documents:
        return document_blocks.draw(service, documents[key])
    made = outside.get(key)
    behind = named_by(service.memory, made) if isinstance(made, TeamPull) else list(records.values())
    if made and not behind:
        return team_blocks.draw_unlinked(service, made)
    return chain_message.draw(services, service, service.trace(*(one.id for one in behind)), asked)


def _overview(services: SlackServices, service: Service) -> Message:
    reports = ProjectReports(services.engine, service.channel)
    gaps, quiet = reports.listed("gaps"), reports.listed("quiet")
    total = gaps.total + quiet.total
    parts = [b.paragraph(b.words(f"{counted(total, 'gap')} in what is approved or filed.", "bold"))]
    if total:
        parts.append(b.bullets([b.paragraph(b.words(count)) for count in (*gaps.tally, *quiet.tally)]))
    parts.append(b.paragraph(_board_link(services, service)))
    return Message(
        "The project's gaps", [b.rich(*parts), b.context(b.plain("To trace one: /countersign why REQ-007"))]
    )


def _board_link(services: SlackServices, service: Service) -> Block:
    engine, channel = services.engine, service.channel
    run = board.find(engine, channel)
    home = run.channel if run else board.home_of(engine, channel, present=True)
    if home is None or home not in service.memory.readable:
        return b.words("As this channel has guests, that counts only its own records, and it has no reports.")
    if run:
        board.refresh(engine, run)
    elif service.may_approve():
        run = board.make(engine, home, service.user)
    else:
        return b.words("There are no reports yet. They are posted when someone who may approve asks.")
    give_up = time.monotonic() + POSTING_WAIT
    while not (url := services.link_to(run)) and time.monotonic() < give_up:
        time.sleep(0.2)
    return b.link(url, "Open the reports") if url else b.words("The reports have not been posted yet.")


def _key(words: str) -> str:
    """Return the name that was typed, less Slack's link brackets and any formatting or punctuation."""
    words = re.sub(r"<([^<>|]*)(\|[^<>]*)?>", r"\1", words).strip(" `*_~\"'“”().,:;?!")
    adr = re.fullmatch(r"https?://\S+/(\d+)-[^/\s]+\.md(?:[?#]\S*)?", words)
    return f"ADR-{adr[1]}" if adr else key_in_link(words) or words


SLACK = SlackFeature(
    verbs={"why": _on_command},
    help={
        80: "`/countersign why REQ-007`  trace a record, ticket, ADR or pull request to what was said",
        90: "`/countersign why`  the project's gaps, and its reports",
    },
    run_agent=_run_agent,
)
