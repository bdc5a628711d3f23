"""Validates the names of agents and kinds in a scenario.

The names come from the code and not from the routing table, so that an agent that has dropped out of the
table is reported as a lost capability and not as a typo.
"""

import importlib
import pkgutil
from collections.abc import Iterator
from difflib import get_close_matches
from functools import cache
from typing import Annotated, Any

from pydantic import AfterValidator

import agents
from agents.base import Agent
from agents.records import Record

FIXING = " fixing"
"""Follows an agent's name, for the steps in which it fixes blockers."""


@cache
def _import_all() -> None:
    for module in pkgutil.walk_packages(agents.__path__, "agents."):
        # `agents.model` has neither agents nor kinds, and loads the SDK, which takes a second.
        if not module.name.startswith("agents.model"):
            importlib.import_module(module.name)


def _descendants(base: type[Any]) -> Iterator[type[Any]]:
    for child in base.__subclasses__():
        yield child
        yield from _descendants(child)


@cache
def _named(base: type[Any], attribute: str) -> dict[str, type[Any]]:
    _import_all()
    ours = (one for one in _descendants(base) if one.__module__.startswith(("agents.", "bot.")))
    return {vars(one)[attribute]: one for one in ours if attribute in vars(one)}


def _known(name: str, what: str, among: dict[str, Any]) -> str:
    if name not in among:
        hint = "".join(f"; did you mean {close}?" for close in get_close_matches(name, among, 1))
        raise ValueError(f"there is no {what} called {name}{hint}")
    return name


def kind_called(name: str) -> type[Record]:
    return _named(Record, "kind")[name]


def _agent(name: str) -> str:
    return _known(name, "agent", _named(Agent, "name"))


def _role(name: str) -> str:
    _agent(name.removesuffix(FIXING))
    return name


AgentName = Annotated[str, AfterValidator(_agent)]
Role = Annotated[str, AfterValidator(_role)]
KindName = Annotated[str, AfterValidator(lambda name: _known(name, "kind", _named(Record, "kind")))]
