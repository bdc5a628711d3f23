"""One folder for each feature, with its policy, jobs, writes and Slack code. None imports another."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from pydantic import BaseModel

from bot.engine.core import Engine
from bot.engine.policy import Interfaces, Policy
from bot.events.handlers import Handler
from bot.events.timetable import Job
from bot.service import Service


@dataclass(frozen=True)
class Loop:
    """Work that every worker repeats in a thread of its own, such as upkeep of its data folder."""

    seconds: float
    make_task: Callable[[Engine], Callable[[], None]]
    only_if_shared: bool = False
    """Whether it is needed only where several workers can share the database."""
    only_on_poller: bool = False
    """Whether it is left to the one worker that runs the poll."""


@dataclass(frozen=True)
class McpTool:
    """A tool for coding agents. It may raise Refused or Misuse, and a repeated call must do nothing more."""

    name: str
    arguments: type[BaseModel]
    """The class's docstring is the tool's description."""
    run: Callable[[Service, Any], BaseModel]
    read_only: bool = True


@dataclass(frozen=True)
class Feature:
    """What a feature adds to the bot, apart from Slack. Its `feature.py` declares one."""

    policies: Sequence[Policy] = ()
    interfaces: Interfaces = field(default_factory=dict)
    handlers: Sequence[Handler[Engine, Any]] = ()
    """For the stored events whose handling needs no Slack."""
    polls: Mapping[int, Callable[[Engine], None]] = field(default_factory=dict)
    """Its parts of the poll, which one worker runs in the order of these numbers."""
    schedule: Callable[[Engine], Iterable[Job]] | None = None
    """Returns its recurring jobs. Each stores a `Due` event when its time comes."""
    loops: Sequence[Loop] = ()
    mcp_tools: Sequence[McpTool] = ()
    clean_up: Callable[[Engine, float], None] | None = None
    """Deletes what it has no use for from before the given time."""
