"""Prints docs/reference.md from the code's own tables. A test fails when the saved page differs."""

import ast
import inspect
import json
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import Any, Literal, get_args, get_origin

import typer
from pydantic import BaseModel

from agents.base import Agent, Checker
from agents.model import DEFAULT_MODELS
from agents.prompting.golden import Exercise, Expectation, GoldenCase, HiddenCheck
from agents.records import Note, Record
from bot.cli.commands import cli
from bot.engine.editable import editable
from bot.local import Actor, Message, Pace, View, Workspace
from bot.routes import ROUTING
from bot.routing import AnyAgent, always, name_of, stages
from bot.settings import Budgets, Config, Environment, Limits, MappedMeeting, Project, SandboxConfig, Source
from bot.slack.manifest import SCOPES
from evals.__main__ import app as evals_cli
from evals.limits import LIMITS
from evals.scenarios.events import Event
from evals.scenarios.given import Check, Given
from evals.scenarios.scenario import Then

Row = Sequence[str]

CONFIG_TABLES: dict[str, type[BaseModel]] = {
    "": Config,
    "budgets.": Budgets,
    "limits.": Limits,
    "sandbox.": SandboxConfig,
    "meetings[].": MappedMeeting,
    "projects.NAME.": Project,
    "projects.NAME.repositories.NAME.": Source,
}
GOLDEN_CASE: dict[str, type[BaseModel]] = {
    "": GoldenCase,
    "expect[].": Expectation,
    "exercise.": Exercise,
    "exercise.afterwards[].": HiddenCheck,
}
SCENARIO: dict[str, type[BaseModel]] = {
    "given.": Given,
    "given.checks[].": Check,
    "when[].": Event,
    "then.": Then,
}


def page() -> str:
    agents = [
        (f"`{agent.name}`", agent.tier or "code", ", ".join(k.kind for k in agent.produces), _no_key(agent))
        for agent in ROUTING.agents.values()
    ]
    routes = [
        (name_of(trigger), " → ".join(" + ".join(f"`{a.name}`" for a in stage) for stage in stages(route)))
        for trigger, route in ROUTING.routes.items()
    ]
    kinds = [
        (name, f"`{kind.prefix}-001`", _review(kind), ", ".join(f.label for f in editable(kind).values()))
        for name, kind in ROUTING.kinds.items()
        if kind not in ROUTING.routes and not issubclass(kind, Note)
    ]
    variables = [
        (f"`{name.upper()}`", f"`{field.default}`" if field.default else "", field.description or "")
        for name, field in Environment.model_fields.items()
    ]
    limits = [(area, limit.label, limit.value) for area, listed in LIMITS.items() for limit in listed]
    sections = [
        "# Reference\n\nGenerated from the code by `make docs`.",
        _table("Agents", ("Agent", "Tier", "Produces", "With no key"), agents),
        _table("Routes", ("Trigger", "Steps (+ runs side by side)"), routes),
        _table("Records", ("Kind", "Id", "Review", "Editable"), kinds),
        _table("Models", ("Tier", "Default"), ((t, f"`{model}`") for t, model in DEFAULT_MODELS.items())),
        _table("Environment", ("Variable", "Default", "Meaning"), variables),
        _table("Settings", ("Key in `countersign.toml`", "Default", "Meaning"), _settings()),
        _table("Commands", ("Command", "Does", "Arguments and options"), _all_commands()),
        _table("Limits", ("Area", "Limit", "Value"), limits),
        _table("Slack scopes", ("Scope", "Used to"), ((f"`{scope}`", why) for scope, why in SCOPES.items())),
        _table("Golden cases", ("Key", "Meaning"), _keys(GOLDEN_CASE)),
        _table("Scenarios", ("Key", "Meaning"), _keys(SCENARIO)),
        _table("Scenario events", ("Event", "Other keys", "Meaning"), _events(Event)),
        _table("Local workspace", ("Member of `bot.local`", "Notes"), _local_workspace()),
    ]
    return "\n\n".join(sections)


def _no_key(agent: AnyAgent) -> str:
    if agent.tier is None:
        return "the same" if agent.without_key == Agent.without_key else agent.without_key
    if type(agent).run_offline is not Agent.run_offline:
        return agent.without_key
    return "not checked" if isinstance(agent, Checker) else "refuses"


def _review(kind: type[Record]) -> str:
    gate = ROUTING.gates.get(kind)
    return "flag" if gate is None else "gate" if gate is always else f"gate {gate.__name__.replace('_', ' ')}"


def _settings() -> Iterator[Row]:
    for prefix, table in CONFIG_TABLES.items():
        for name, field in table.model_fields.items():
            if field.description:
                default = f"`{json.dumps(field.default)}`" if isinstance(field.default, str | int) else ""
                yield f"`{prefix}{name}`", "required" if field.is_required() else default, field.description


def _all_commands() -> Iterator[Row]:
    yield from _commands("countersign", typer.main.get_command(cli))
    yield from _commands("python -m evals", typer.main.get_command(evals_cli))


def _commands(path: str, command: Any) -> Iterator[Row]:
    """Yield a row for the command, or for each command under it if it is a group."""
    if hasattr(command, "commands"):
        for name, subcommand in command.commands.items():
            yield from _commands(f"{path} {name}", subcommand)
    else:
        yield f"`{path}`", command.help, "<br>".join(map(_parameter, command.params))


def _parameter(parameter: Any) -> str:
    name = parameter.opts[0] if parameter.param_type_name == "option" else parameter.name.upper()
    default = f" (default `{parameter.default}`)" if type(parameter.default) in (int, str) else ""
    return f"`{name}`{default if parameter.default else ''} {parameter.help or ''}"


def _keys(models: dict[str, type[BaseModel]]) -> Iterator[Row]:
    """Yield each field of the models, with the docstring that follows it in the source."""
    for prefix, model in models.items():
        (definition,) = ast.parse(inspect.getsource(model)).body
        assert isinstance(definition, ast.ClassDef)
        docstrings = {}
        for statements in pairwise(definition.body):
            match statements:
                case ast.AnnAssign(target=ast.Name(id=name)), ast.Expr(value=ast.Constant(value=str(text))):
                    docstrings[name] = text
        for name in model.model_fields:
            yield f"`{prefix}{name}`", docstrings.get(name, "")


def _events(base: type[Event]) -> Iterator[Row]:
    """Yield each kind of event, which is named by its first required field."""
    for event in base.__subclasses__():
        fields = {field.alias or name: field for name, field in event.model_fields.items()}
        if name := next((name for name, field in fields.items() if field.is_required()), None):
            annotation = fields[name].annotation
            choices = f": {' or '.join(get_args(annotation))}" if get_origin(annotation) is Literal else ""
            others = [f"`{other}`" for other in fields if other not in (name, *Event.model_fields)]
            yield f"`{name}{choices}`", ", ".join(others), event.__doc__ or ""
        yield from _events(event)


def _local_workspace() -> Iterator[Row]:
    for made in (Workspace, Pace):
        yield f"`{made.__name__}({_parameters(made)})`", ""
    for owner in (Workspace, Actor, Message, View):
        for name, member in inspect.getmembers(owner):
            if not name.startswith("_") and (inspect.isroutine(member) or isinstance(member, property)):
                call = "" if isinstance(member, property) else f"({_parameters(member)})"
                yield f"`{owner.__name__}.{name}{call}`", inspect.getdoc(member) or ""


def _parameters(function: Any) -> str:
    """Return the parameters with their defaults, and without `self` or annotations."""
    parameters = inspect.signature(function).parameters.values()
    return ", ".join(str(one.replace(annotation=one.empty)) for one in parameters if one.name != "self")


def _table(title: str, columns: Row, rows: Iterable[Row]) -> str:
    lines = (f"| {' | '.join(map(_cell, row))} |" for row in (columns, "-" * len(columns), *rows))
    return "\n".join((f"## {title}\n", *lines))


def _cell(text: str) -> str:
    return " ".join(text.split()).replace("|", "\\|")


if __name__ == "__main__":
    print(page())
