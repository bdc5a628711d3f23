"""What a bot costs while nothing happens, with many cards waiting and with none."""

import time
from collections.abc import Iterator
from contextlib import ExitStack, closing
from pathlib import Path
from tempfile import TemporaryDirectory

from agents.records import Person
from bot.local import Workspace
from bot.settings import Config
from bot.store.database import Database
from evals.speed import history
from evals.speed.bot_process import SLACK, BotProcess, start_bot
from evals.speed.meeting import SPEAKERS, Model
from evals.speed.row import Row, at_most

GATES = 10_000
SETTLING = 5
"""Seconds for the first round of background jobs, which is part of starting."""


def idle() -> Iterator[Row]:
    with ExitStack() as stack:
        # Side by side, so that whatever else the machine does weighs on both.
        many, none = _waiting(stack, GATES), _waiting(stack, 0)
        time.sleep(SETTLING)
        before = many.cpu_seconds(), none.cpu_seconds()
        # The poll is the rarest job, and the others' periods divide its own.
        time.sleep(span := Config().poll_seconds)
        ours, theirs = many.cpu_seconds() - before[0], none.cpu_seconds() - before[1]
        against = f"with {GATES:,} open gates, against none"
        yield at_most(f"Idle CPU in {span:.0f} s {against}", ours * 1000, theirs * 1000, "{:.0f} ms", 1.1)
        yield at_most(f"Idle memory {against}", many.megabytes(), none.megabytes(), "{:.0f} MB", 1.1)


def _waiting(stack: ExitStack, gates: int) -> BotProcess:
    workspace, folder = Workspace(pace=SLACK), Path(stack.enter_context(TemporaryDirectory()))
    person = workspace.add_user(SPEAKERS[0])
    channel = workspace.add_channel("project", members=[person]).id
    thread = person.say(channel, "The meetings are in this thread.").ts
    with closing(Database(f"sqlite:///{folder / 'bot.db'}")) as database:
        history.write_unreviewed(database, gates, channel, thread, Person(name=SPEAKERS[0], user=person.id))
    history.index(folder)
    return stack.enter_context(start_bot(Model(), workspace=workspace, home=folder))
