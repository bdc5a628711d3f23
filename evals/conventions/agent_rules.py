"""The rules on what an agent declares: `base-class`, `name`, `group`, `produces`, `tier` and `reply`."""

import ast
import inspect
import sys
from collections.abc import Collection, Iterator, Sequence
from typing import Any, NamedTuple

from pydantic import BaseModel

from agents.base import Agent
from agents.records import Record
from evals.conventions.checkout import Checkout, Place, Violation


def find_agents(checkout: Checkout, routed: Collection[type]) -> list[type]:
    """Return the classes that are in a route or look like agents, less the bases that they share.

    Those in a route come first, since of two with one name the other is likelier to be the copy.
    """
    classes = {
        one
        for module in checkout.agent_modules
        for one in vars(module).values()
        if isinstance(one, type) and one.__module__ == module.__name__ != Agent.__module__
    }
    bases = {base for cls in classes for base in cls.__mro__[1:] if "name" not in vars(base)}
    found = {*routed, *filter(_looks_like_an_agent, classes - bases)}
    return sorted(found, key=lambda cls: (cls not in routed, cls.__module__, cls.__name__))


def _looks_like_an_agent(cls: type) -> bool:
    run = getattr(cls, "run", None)
    takes_context = inspect.isfunction(run) and list(inspect.signature(run).parameters)[2:3] == ["ctx"]
    is_protocol = getattr(cls, "_is_protocol", False)
    return Agent in cls.__mro__ or (not is_protocol and (hasattr(cls, "produces") or takes_context))


def check(checkout: Checkout, agents: Sequence[type]) -> Iterator[Violation]:
    if not agents:
        fix = "run this on a checkout that has them in agents/"
        yield Place("agents/__init__.py").breaks("base-class", "found no agents", fix)
    first_named: dict[object, type] = {}
    for cls in agents:
        if Agent not in cls.__mro__:
            wrong = f"{cls.__name__} is written or routed as an agent, and does not inherit Agent"
            yield checkout.place_of(cls).breaks("base-class", wrong, "inherit agents.base.Agent or Checker")
        yield from _name(checkout, cls, first_named.setdefault(getattr(cls, "name", None), cls))
        yield from _group(checkout, cls)
        yield from _produces(checkout, cls)
        yield from _tier_and_reply(checkout, cls)


def _name(checkout: Checkout, cls: type, first: type) -> Iterator[Violation]:
    name, place = getattr(cls, "name", None), checkout.place_of(cls, "name")
    if not (name and isinstance(name, str)):
        yield place.breaks("name", f"{cls.__name__} has no name", 'set `name = "..."`, in plain text')
    elif first is not cls:
        wrong = f'"{name}" is also the name of {first.__name__} in {checkout.file_of(first)}'
        yield place.breaks("name", wrong, f"give {cls.__name__} a name of its own")


def _group(checkout: Checkout, cls: type) -> Iterator[Violation]:
    group, place = getattr(cls, "group", None), checkout.place_of(cls, "group")
    match place.file.split("/"):
        case ["agents", folder, _, *_]:
            if group != folder:
                said = f'its group is "{group}"' if group else "has no group"
                wrong = f"{cls.__name__} is in agents/{folder}/, and {said}"
                yield place.breaks("group", wrong, f'set `group = "{folder}"`, or move it')
        case _:
            fix = f"move it to agents/{group or '<group>'}/"
            yield place.breaks("group", f"{cls.__name__} is in no group's folder", fix)


def _produces(checkout: Checkout, cls: type) -> Iterator[Violation]:
    kinds, place = getattr(cls, "produces", None), checkout.place_of(cls, "produces")
    fix = "set `produces = (Kind,)`, with each kind of record that run() returns"
    if not kinds:
        yield place.breaks("produces", f"{cls.__name__} does not say what it produces", fix)
    elif not isinstance(kinds, tuple):
        yield place.breaks("produces", f"`{label(kinds)}` is not a tuple", fix)
    else:
        fix = "list only classes that inherit agents.records.Record"
        for other in (one for one in kinds if not is_kind(one)):
            yield place.breaks("produces", f"`{label(other)}` is not a kind of record", fix)


def is_kind(value: object) -> bool:
    return isinstance(value, type) and issubclass(value, Record)


def label(value: object) -> str:
    return getattr(value, "__name__", None) or repr(value)


class _ModelCall(NamedTuple):
    place: Place
    reply: object
    """The class that it asks for, if it names one."""


def _tier_and_reply(checkout: Checkout, cls: type) -> Iterator[Violation]:
    """Hold an agent to the reply that it declares, as its golden cases are tried against that."""
    name, reply = cls.__name__, getattr(cls, "reply", None)
    calls, named = _uses(checkout, cls)
    if not getattr(cls, "tier", None):
        wrong, fix = f"{name} has no tier, and asks a model here", f"give {name} a `tier`, or use plain code"
        yield from (call.place.breaks("tier", wrong, fix) for call in calls)
        return
    if not calls:
        fix = "call ctx.ask or ctx.converse, or remove the tier and the prompt"
        yield checkout.place_of(cls, "tier").breaks("tier", f"{name} has a tier, and never asks a model", fix)
    declared = checkout.place_of(cls, "reply")
    if not (isinstance(reply, type) and issubclass(reply, BaseModel)):
        fix = "set `reply` to the class that it asks for, or to that of the tool that hands in its work"
        yield declared.breaks("reply", f"{name} has a tier, and declares no reply", fix)
        return
    others = [call for call in calls if isinstance(call.reply, type) and call.reply is not reply]
    for call in others:
        wrong = f"{name} declares {reply.__name__} as its reply, and asks for {label(call.reply)}"
        fix = f"ask for {reply.__name__}, or set `reply = {label(call.reply)}`"
        yield call.place.breaks("reply", wrong, fix)
    if calls and not others and reply not in named:
        wrong = f"{name} neither asks for {reply.__name__} nor has a tool that hands it in"
        yield declared.breaks("reply", wrong, "set `reply` to the class that it does use")


def _uses(checkout: Checkout, cls: type) -> tuple[list[_ModelCall], list[object]]:
    """Return an agent's calls to a model, and all that it passes by name to any call.

    It reads the agent's class, its bases, and the classes and functions in `agents` that they name.
    """
    calls, passed, reached = [], [], list[Any](cls.__mro__)
    for owner in reached:
        if not (owner.__module__.startswith("agents.") and (tree := checkout.definition(owner))):
            continue
        names = vars(sys.modules[owner.__module__]) | {"self": cls}
        for node in ast.walk(tree):
            value = _resolve(node, names)
            if (inspect.isfunction(value) or inspect.isclass(value)) and value not in reached:
                reached.append(value)
            if isinstance(node, ast.Call):
                given = [_resolve(one, names) for one in (*node.args, *(one.value for one in node.keywords))]
                passed += given
                match node.func:
                    case ast.Attribute(ast.Name() | ast.Attribute(), "ask" | "converse"):
                        place = Place(checkout.file_of(owner), node.lineno)
                        calls.append(_ModelCall(place, given[0] if given else None))
    return calls, passed


def _resolve(node: ast.AST, names: dict[str, Any]) -> object:
    """Return what a name, or an attribute of a module or of `self`, stands for."""
    match node:
        case ast.Name(name):
            return names.get(name)
        case ast.Attribute(left, attribute):
            holder = _resolve(left, names)
            if inspect.ismodule(holder) or holder is names["self"]:
                return getattr(holder, attribute, None)
    return None
