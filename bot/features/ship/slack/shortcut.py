"""Serves Ship this thread, in a message's menu: its form, its run, and the link from the thread to that."""

from functools import partial
from typing import Literal

from sqlalchemy import select

from agents.base import Failure, Unavailable
from agents.records.task import Task
from bot.engine.run import Refused
from bot.events.handlers import Event, NotYet
from bot.features.ship import runs, tasks
from bot.features.ship.slack.layout import under_way
from bot.features.ship.slack.thread_text import read_thread
from bot.service import SHIP_NEEDS_KEY, Permission
from bot.slack import blocks as b
from bot.slack import modals
from bot.slack.blocks import Block, Message
from bot.slack.failure_notices import Request, request_handler
from bot.slack.forms import Invalid, field, menu, text_box
from bot.slack.interactions import ChannelForm, Submission
from bot.slack.modal_opening import open_modal
from bot.slack.services import SlackServices
from bot.slack.shortcuts import Shortcut, ShortcutUse
from bot.store.runs import status_message
from bot.store.tables import RunRow

CHECK_AGAIN = 0.5
"""Seconds between checks of whether the run's own thread has been posted."""
WHAT_HAPPENS = (
    "The agents read this thread and its text files, and its words may end up in the pull request. "
    "Planning costs money. No branch is written until the plan is approved."
)


class ShipThread(Event):
    """Someone asked for the change that a thread discusses, on its message `ts`."""

    event: Literal["ship thread"] = "ship thread"
    channel: str
    thread: str
    ts: str
    by: str
    bot: str
    """The bot's own user id."""
    repository: str
    base: str | None
    words: str


def _on_shortcut(services: SlackServices, use: ShortcutUse) -> None:
    open_modal(services.api, use.trigger, partial(_form, services, use))


def _form(services: SlackServices, use: ShortcutUse) -> Block:
    engine = services.engine
    services.service(use.user, use.channel).require(Permission.START)
    if engine.claude is None:
        raise Refused(SHIP_NEEDS_KEY)
    first, *others = names = tasks.repositories_of(engine.settings.project(use.channel))
    tasks.require_thread_may_leave(engine, use.channel)
    blocks = [
        field("repository", "Repository", menu({name: name for name in names}))
        if others
        else b.section(b.plain(f"Repository: {first}")),
        field(
            "text", "What should be done?", text_box(multiline=True), True, "If the thread leaves it open."
        ),
        field("base", "Base branch", text_box(limit=250), True, "For a hotfix, such as release/1.4."),
        b.context(b.plain(WHAT_HAPPENS)),
    ]
    where = (use.channel, use.thread, use.message["ts"], use.bot)
    return modals.form(SHORTCUT.name, "Plan it", SHORTCUT.id, where, blocks)


def _on_submit(form: Submission) -> None:
    engine, channel, values = form.services.engine, form.service.channel, form.values
    thread, ts, bot = form.value
    repository = values.get("repository") or tasks.repositories_of(engine.settings.project(channel))[0]
    try:
        tasks.require_thread_may_reach(engine, channel, repository)
    except Refused as why:
        raise Invalid("repository" if "repository" in values else "text", str(why)) from None
    try:
        words, base = tasks.split_base(values["text"] or "", (values["base"] or "").removeprefix("base:"))
        tasks.checked_base(engine.integrations(channel), repository, base)
    except Refused as why:
        raise Invalid("base", str(why)) from None
    asked = ShipThread(
        channel=channel,
        thread=thread,
        ts=ts,
        by=form.service.user,
        bot=bot,
        repository=repository,
        base=base,
        words=words,
    )
    form.services.inbox.store(f"ship {form.view}", asked)


def _handle(services: SlackServices, key: str, asked: ShipThread) -> None:
    with services.engine.database.read() as session:
        started = session.scalar(select(RunRow).filter_by(origin=key))
    try:
        run = started or _start(services, key, asked)
    except Unavailable:
        raise
    except (Refused, Failure) as refusal:
        typed = f"\nYou wrote: {asked.words}" if asked.words else ""
        answer = b.notice(f"That thread was not shipped. {refusal}{typed}")
    else:
        if run.origin == key:
            services.reply(key, asked.channel, asked.thread, _link(services, run))
            return
        answer = under_way(services.link_to(run))
    # A private message under one that has no replies is shown nowhere.
    services.api.post_ephemeral(asked.channel, None, asked.by, answer)


def _start(services: SlackServices, key: str, asked: ShipThread) -> RunRow:
    engine, channel = services.engine, asked.channel
    runs.require_model_and_sandbox(engine)
    tasks.require_thread_may_reach(engine, channel, asked.repository)
    engine.integrations(channel).repository(asked.repository).mirror.require_right_to_push()
    discussion = read_thread(services, channel, asked.thread, asked.ts, asked.by, asked.bot)
    task = tasks.task_from_thread(engine, channel, discussion, asked.repository, asked.words, asked.base)
    return runs.ship(engine, RunRow(origin=key, channel=channel, started_by=asked.by), task)


def _link(services: SlackServices, row: RunRow) -> Message:
    """Tell the thread's authors who is shipping it, where, and what of it was not read."""
    with services.engine.view(row.id) as run:
        name, task = run.subject.name, Task.model_validate(run.subject.body)
        if not status_message(run.session, row.id):
            raise NotYet("The run has no thread yet.", CHECK_AGAIN)
    into = f"{task.repository} ({task.base})" if task.base else task.repository
    url = services.link_to(row)
    line = b.paragraph(
        b.user(row.started_by),
        b.words(f" is shipping this thread to {into}: "),
        b.link(url, f"follow {name}") if url else b.words(name),
        b.words(". The agents won't see what is written here from now on."),
    )
    left_out = [b.context(b.plain(f"Left out: {'; '.join(task.left_out)}."))] if task.left_out else []
    return Message(f"This thread is being shipped as {name}.", [b.rich(line), *left_out])


def _describe(_: SlackServices, asked: ShipThread) -> Request:
    return Request(asked.by, asked.channel, "ship that thread", asked.words)


SHORTCUT = Shortcut(
    "ship_thread", "Ship this thread", "Plan the change that this thread discusses", _on_shortcut
)
FORM = ChannelForm(Permission.START, _on_submit)
HANDLER = request_handler(ShipThread, _handle, _describe)
