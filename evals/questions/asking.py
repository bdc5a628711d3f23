"""Types questions into the workspace, and collects what the bot makes of each."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from sqlalchemy import func, select

from agents.records.answer import Answer
from agents.records.proposal import Proposal
from bot.events.requests import mention_key
from bot.local import Message
from bot.local.installation import BOT_NAME
from bot.store.tables import CallRow, RunRow
from evals.questions.bot import Bot
from evals.questions.cases import DM, Question

START_SECONDS = 60
"""After this long with no run, the bot is taken to have ignored or refused the message."""
POLL_SECONDS = 0.2


@dataclass(frozen=True)
class Reply:
    record: Answer | Proposal | None
    shown: str
    """The words of the bot's messages."""
    calls: int


def conversations(questions: Sequence[Question]) -> list[dict[int, Question]]:
    """Group the questions that share a thread or a DM, and so must be asked in turn. Number them from 1."""
    groups: dict[object, dict[int, Question]] = {}
    key: object = None
    for number, question in enumerate(questions, 1):
        if not question.follows:
            key = question.by if question.place == DM else question.place or number
        groups.setdefault(key, {})[number] = question
    return list(groups.values())


def converse(bot: Bot, questions: Sequence[Question]) -> Iterator[Reply]:
    channel, thread = "", None
    for question in questions:
        person, mention = bot.workspace.user(question.by), ""
        if not question.follows:
            channel, thread = _place(bot, question)
            mention = "" if question.place == DM else f"@{BOT_NAME} "
        asked = person.say(channel, mention + question.asks, thread)
        if channel != person.dm.id:
            thread = thread or asked.ts
        yield _reply_to(bot, asked, thread)


def _place(bot: Bot, question: Question) -> tuple[str, str | None]:
    if question.place == DM:
        return bot.workspace.user(question.by).dm.id, None
    if head := bot.meetings.get(question.place or ""):
        return head.channel, head.ts
    return bot.workspace.channel(question.place).id if question.place else bot.channel, None


def _reply_to(bot: Bot, asked: Message, thread: str | None) -> Reply:
    record, calls = None, 0
    if run_id := _finished_run(bot, asked):
        with bot.engine.view(run_id) as run:
            made = map(run.read, run.records.values())
            record = next((one for one in made if isinstance(one, Answer | Proposal)), None)
            calls = run.session.scalar(select(func.count(CallRow.id)).filter_by(run_id=run_id)) or 0
    messages = (
        bot.workspace.thread(asked.channel, thread) if thread else bot.workspace.messages(asked.channel)
    )
    return Reply(record, "\n".join(one.words for one in messages if one.ts > asked.ts), calls)


def _finished_run(bot: Bot, asked: Message) -> int | None:
    """Wait until the message's run has ended and is drawn. The bot's own limits end a slow one."""
    give_up = time.monotonic() + START_SECONDS
    its_run = select(RunRow.id).filter_by(origin=mention_key(asked.channel, asked.ts))
    while True:
        with bot.engine.database.read() as session:
            if run_id := session.scalar(its_run):
                run = bot.engine.load(session, run_id)
                if not (run.working() or run.row.undrawn):
                    return run_id
            elif time.monotonic() > give_up:
                return None
        time.sleep(POLL_SECONDS)
