"""Prints docs/reference.md from the code's own tables. A test fails when the saved page differs."""

from collections.abc import Iterable, Sequence

from agents.base import Agent, Checker
from agents.model import DEFAULT_MODELS
from agents.records import Note, Record
from bot.engine.editable import editable
from bot.engine.routing import AnyAgent, always, name_of, stages
from bot.routes import ROUTING
from bot.settings import Environment
from bot.slack.manifest import SCOPES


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
        (
            f"`{name.upper()}`",
            f"`{field.default}`" if field.default else "",
            " ".join((field.description or "").split()),
        )
        for name, field in Environment.model_fields.items()
    ]
    sections = [
        "# Reference\n\nGenerated from the code by `make docs`.",
        _table("Agents", ("Agent", "Tier", "Produces", "With no key"), agents),
        _table("Routes", ("Trigger", "Steps (+ runs side by side)"), routes),
        _table("Records", ("Kind", "Id", "Review", "Editable"), kinds),
        _table("Models", ("Tier", "Default"), ((t, f"`{model}`") for t, model in DEFAULT_MODELS.items())),
        _table("Environment", ("Variable", "Default", "Meaning"), variables),
        _table("Slack scopes", ("Scope", "Used to"), ((f"`{scope}`", why) for scope, why in SCOPES.items())),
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


def _table(title: str, columns: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = (f"| {' | '.join(row)} |" for row in (columns, "-" * len(columns), *rows))
    return "\n".join((f"## {title}\n", *lines))


if __name__ == "__main__":
    print(page())
