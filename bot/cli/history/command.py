"""What `countersign import` checks, asks and prints."""

import os
import signal
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path

import typer
from filelock import FileLock, Timeout
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from agents.text import counted, day, dollars
from bot.cli import doctor
from bot.cli.errors import fail, say
from bot.cli.history.folder import meetings_in
from bot.cli.history.importer import Importer, Result, Task
from bot.cli.terminal import USER, engine_for
from bot.engine.core import Engine
from bot.features.meetings.history import announce
from bot.settings import Settings

PATIENCE = 300
"""Seconds for which a meeting waits for a failing service."""
INTERRUPTED = 130
UNDATED = (
    "An assumed date goes by when the file last changed. To correct one, now or later, put a date such as "
    "2026-03-04 in the name of the file or its subfolder, and import again."
)


def import_folder(settings: Settings, folder: Path, channel: str, doubtful_too: bool, agreed: bool) -> int:
    """Import the folder's meetings, and return the exit status."""
    where = _checked(settings, channel)
    with engine_for(settings, url=settings.bot_database, patience=PATIENCE) as engine, _alone(settings.home):
        engine = replace(engine, pins_prompts=True)
        importer = Importer(engine, channel)
        say(f"Reading {folder}…")
        files = meetings_in(folder, engine.frontend.today_for(USER), doubtful_too, _leave)
        tasks, known = importer.plan(files)
        if not (tasks or known):
            fail(f"{folder} has no meeting to import.")
        if known:
            say(f"Passing over {counted(known, 'meeting')} that {where} already has, or has forgotten.")
        if not tasks:
            announce(engine, channel)  # The last import may have been killed just before this.
            print("There is nothing new to import.")
            return 0
        _show_plan(tasks, where, importer.budget_left if engine.claude else None)
        if not agreed:
            _ask()
        with _stopping_gently(engine):
            results = _with_progress(importer, tasks)
            announce(engine, channel)
        done, usd = sum(one.done for one in results), sum(one.usd for one in results)
        print(f"Imported {counted(done, 'meeting')} into {where}" + f", for {dollars(usd)}" * bool(usd) + ".")
        if not (left := len(tasks) - sum(one.done or bool(one.passed_over) for one in results)):
            say("The bot posts one message about them, now or when it next starts.")
            return 0
        rest = f"{counted(left, 'meeting is', 'meetings are')} left. The same command goes on from here."
        say(" ".join(filter(None, (importer.stopped_by, rest))))
        return INTERRUPTED if engine.winding_down else 1


def _checked(settings: Settings, channel: str) -> str:
    """Return what to call the channel, once it is known to be the bot's. A mistyped id ends the command."""
    if not settings.slack_bot_token:
        if not any(channel in project.channels for project in settings.config.projects.values()):
            fail(f"SLACK_BOT_TOKEN is not set and no project has {channel}. Run this in the bot's folder.")
        return channel
    found = doctor.check(channel, partial(doctor.check_channel, settings, channel))
    if found.state == "fail":
        fail(found.says)
    if found.state == "ok":
        return found.says
    say(found.says)
    return channel


def _leave(name: str, why: str) -> None:
    say(f"Left out {name}: {why}")


def _show_plan(tasks: Sequence[Task], where: str, budget_left: float | None) -> None:
    if undated := [task for task in tasks if task.meeting.date_assumed]:
        for task in undated:
            say(f"No date in {task.name}: assuming {day(task.meeting.date)}.")
        say(UNDATED)
    span = " to ".join(dict.fromkeys((day(tasks[0].meeting.date), day(tasks[-1].meeting.date))))
    say(f"{counted(len(tasks), 'meeting')} to import into {where}: {span}.")
    say("Everyone there will be able to search them. Nothing is approved, and nobody is notified.")
    if budget_left is None:
        say("There is no key for Claude, so it costs nothing: drafts come from plain rules, marked offline.")
        return
    usd = sum(task.usd for task in tasks)
    say(f"Claude will cost about {dollars(usd)}.")
    if usd > budget_left:
        say(f"It will stop after {dollars(budget_left)} today, unless you raise budgets.day_usd.")


def _ask() -> None:
    if not sys.stdin.isatty():
        fail("Nothing was imported, as there is no terminal to ask in. Add --yes.")
    if not typer.confirm("Import them?", err=True):
        fail("Nothing was imported.")


def _with_progress(importer: Importer, tasks: Sequence[Task]) -> list[Result]:
    """Run the import under a progress bar or, in a log, with a line for each meeting."""
    console, results = Console(stderr=True), list[Result]()
    columns = *Progress.get_default_columns(), MofNCompleteColumn()
    with Progress(*columns, console=console, disable=not console.is_terminal) as progress:
        bar = progress.add_task("Importing", total=len(tasks))

        def report(result: Result) -> None:
            results.append(result)
            name = result.task.name
            for credential in result.task.masked:
                say(f"{name}: masked {credential}. Rotate it.")
            if result.passed_over:
                _leave(name, result.passed_over)
            elif result.failure:
                say(f"{name} failed. {result.failure}")
            elif not result.done:
                return
            elif progress.disable:
                say(f"{len(results)}/{len(tasks)} {name}")
            progress.advance(bar)

        importer.run(tasks, report)
    return results


@contextmanager
def _alone(home: Path) -> Iterator[None]:
    """Keep a second import out, as it would take this one's steps for abandoned and pay for them again."""
    try:
        lock = FileLock(home / "import.lock", blocking=False).acquire()
    except Timeout:
        fail("Another import is running. Wait for it to end.")
    with lock:
        yield


@contextmanager
def _stopping_gently(engine: Engine) -> Iterator[None]:
    """Have Ctrl-C wait for the replies that are being paid for. A second one does not."""

    def stop(*_: object) -> None:
        if engine.draining.is_set():
            engine.closing.set()
        else:
            engine.draining.set()
            # `print` could be interrupting itself.
            os.write(2, b"\nStopping once Claude's replies are in. Press Ctrl-C again to drop them.\n")

    before = {number: signal.signal(number, stop) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
