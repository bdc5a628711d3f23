"""Open decisions in Slack: the modal that opens one, and the results that a shortcut brings."""

from contextlib import suppress
from functools import partial
from typing import Literal

from sqlalchemy import select

from agents.base import Failure, Unavailable
from agents.experiments.scoring import open_statuses
from agents.records.experiments import MAX_QUESTION, Attachment, OpenDecision, Opening
from agents.text import clipped
from agents.text.credentials import masked
from bot.engine.run import Refused
from bot.events.handlers import Event
from bot.events.requests import deletion_key
from bot.features.experiments import readers, runs
from bot.features.experiments.slack.layout import OpenDecisionLayout, ResultsCard
from bot.service import Permission, Service
from bot.slack import blocks as b
from bot.slack import modals
from bot.slack.api import SlackRefusal
from bot.slack.blocks import Block, Message
from bot.slack.commands import Command
from bot.slack.failure_notices import Request, request_handler
from bot.slack.feature import SlackFeature
from bot.slack.forms import field, text_box
from bot.slack.interactions import ChannelForm, Submission
from bot.slack.modal_opening import open_modal
from bot.slack.services import SlackServices
from bot.slack.shortcuts import Shortcut, ShortcutUse
from bot.store.runs import of_subject
from bot.store.tables import RecordRow, RunRow

MAX_LISTED = 10


class ResultsFile(Event):
    event: Literal["results"] = "results"
    channel: str
    thread: str
    file: str
    by: str
    within: str | None = None
    """The thread that they were looking at, if any."""


def _on_shortcut(services: SlackServices, use: ShortcutUse) -> None:
    services.service(use.user, use.channel).require(Permission.START)
    if not use.message.get("files"):
        raise Refused("That message has no file. Share the results as CSV or JSON, then use this on it.")
    for file in use.message["files"]:
        asked = ResultsFile(
            channel=use.channel, thread=use.thread, file=file["id"], by=use.user, within=use.thread_in_view
        )
        services.inbox.store(f"results {use.trigger} {asked.file}", asked)


def _on_command(services: SlackServices, command: Command) -> Message | None:
    form = partial(_form, services.service(command.user, command.channel), " ".join(command.text.split()))
    return open_modal(services.api, command.trigger, form)


def _check_forget(services: SlackServices, channel: str, name: str) -> None:
    with services.engine.database.read() as session:
        kind = session.scalar(select(RecordRow.kind).filter_by(name=name))
        opens_one = kind == Opening.kind and of_subject(session, channel, name)
    if opens_one or name.startswith(f"{OpenDecision.prefix}-"):
        raise Refused("A decision by experiment can't be forgotten. Use Withdraw on its card instead.")


def _form(service: Service, question: str) -> Block | Message:
    """Return the form that opens a decision. Whoever may not open one still sees the open decisions."""
    service.require_presence()
    listing = _listing(service)
    if listing and not service.may_approve():
        return Message("Open decisions", listing)
    service.require(Permission.APPROVE)
    hint = (
        "One per line, such as accuracy >= 0.9 or labelled_examples at least 200. Name them as your files do."
    )
    blocks = [
        *([b.header("Still open"), *listing, b.DIVIDER, b.header("Open another")] if listing else []),
        field("text", "Question", text_box(question[:MAX_QUESTION], limit=MAX_QUESTION)),
        field("criteria", "Criteria", text_box(multiline=True), hint=hint),
    ]
    return modals.form("Decide by experiment", "Open", "experiment", (service.channel,), blocks)


def _listing(service: Service) -> list[Block]:
    blocks, found = [], open_statuses(service.memory)[::-1]
    for status in found[:MAX_LISTED]:
        decision = status.decision
        lines = [clipped(decision.record.text, 150), status.summary]
        lines.append(
            clipped(str(status.scores[0]) if status.scores else ", ".join(decision.record.criteria), 300)
        )
        blocks.append(b.rich(b.paragraph(b.words(f"{decision.id}  ", "bold"), b.words("\n".join(lines)))))
    if older := [status.decision.id for status in found[MAX_LISTED:]]:
        blocks.append(b.context(b.plain(b.clip(f"And {len(older)} older: {', '.join(older)}", 300))))
    return blocks


def _open(form: Submission) -> None:
    service, values = form.service, form.values
    decision = OpenDecision(
        text=values["text"] or "", criteria=tuple((values["criteria"] or "").splitlines())
    )
    runs.open_decision(service.engine, f"experiment {form.view}", service.channel, service.user, decision)


def _on_file(services: SlackServices, key: str, asked: ResultsFile) -> None:
    try:
        _attach(services, key, asked)
    except Unavailable:
        raise
    except (Refused, Failure) as refusal:
        with suppress(SlackRefusal):
            services.api.post_ephemeral(
                asked.channel, asked.within, asked.by, b.notice(f"Nothing was attached. {refusal}")
            )


def _attach(services: SlackServices, key: str, asked: ResultsFile) -> None:
    engine, api = services.engine, services.api
    if runs.has_started(engine, key):
        return
    file = api.call("files.info", file=asked.file)["file"]
    name, url = (
        masked(file.get("name") or "The file"),
        file.get("url_private_download") or file.get("url_private") or "",
    )
    try:
        if not api.hosts(url):
            raise Refused("It is kept outside Slack. Download it, and share that copy.")
        text = readers.text_of(api.download(url, readers.MAX_BYTES))
        found = runs.matched(text, name, runs.undecided(engine, asked.channel))
    except (Refused, readers.Unreadable) as why:
        raise Refused(f"{clipped(name, 60)}: {why}") from None
    # The same file can be attached again, but only to a decision that does not have it.
    found = found.model_copy(update={"decisions": runs.not_attached_to(engine, asked.file, found.decisions)})
    row = RunRow(origin=key, channel=asked.channel, thread=asked.thread, file=asked.file, started_by=asked.by)
    row.content = f"results {asked.file} {' '.join(found.decisions)}"
    if services.inbox.has(deletion_key(asked.file)):
        raise Refused(f"{clipped(name, 60)} has been deleted.")
    if not (found.decisions and runs.attach(engine, row, found)):
        raise Refused(f"{clipped(name, 60)} is attached already. Its card is in its thread.")


def _describe(_: SlackServices, asked: ResultsFile) -> Request:
    return Request(asked.by, asked.channel, "attach your results")


SLACK = SlackFeature(
    layouts={Opening: OpenDecisionLayout},
    card_hooks={Attachment: ResultsCard()},
    verbs={"experiment": _on_command, "experiments": _on_command},
    check_forget=_check_forget,
    shortcuts=[
        Shortcut(
            "attach_results",
            "Attach as results",
            "Check this CSV or JSON file against the open decisions",
            _on_shortcut,
        )
    ],
    help={
        100: "`/countersign experiment`  open a decision that waits for results, or see how they stand",
        240: "To check a CSV or JSON file against the open decisions, choose *Attach as results* there.",
    },
    handlers=[request_handler(ResultsFile, _on_file, _describe)],
    forms={"experiment": ChannelForm(Permission.APPROVE, _open)},
)
