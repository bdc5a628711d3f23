"""Chooses among a project's channels, for a thread that nobody has started in Slack."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import TypeVar

from agents.base import Failure, Unavailable
from bot.engine.core import Engine
from bot.settings import Project
from bot.store import runs

Answer = TypeVar("Answer")


def sees_only_itself(engine: Engine, channel: str) -> bool:
    """Return whether its guests keep the channel from seeing the rest of its project."""
    return not set(engine.settings.project(channel).channels) <= set(engine.frontend.readable_in(channel))


def channel_for_code(engine: Engine, project: Project) -> str:
    """Return the channel for threads about the project's repositories: its first, unless that has guests."""
    first, *others = project.channels
    answers = ask_about_each([first, *used_first(engine, others)], partial(sees_only_itself, engine))
    return next((channel for channel, guests in answers if not guests), first)


def used_first(engine: Engine, channels: Sequence[str]) -> list[str]:
    """Return the channels in their order, but with those that have runs ahead of the rest."""
    with engine.database.read() as session:
        used = [one for one in channels if runs.has_work(session, one)]
    return sorted(channels, key=lambda one: one not in used)


def ask_about_each(channels: Iterable[str], ask: Callable[[str], Answer]) -> Iterator[tuple[str, Answer]]:
    """Yield each channel with its answer, leaving out those that Slack does not show to the bot."""
    for channel in channels:
        try:
            yield channel, ask(channel)
        except Unavailable:
            raise  # Passing over it during an outage could choose a channel with guests.
        except Failure:
            continue
