"""Runs one agent alone on pasted text, for `/countersign run`."""

from collections.abc import Callable
from dataclasses import dataclass

from agents.records import Record
from bot.engine.run import Refused
from bot.routing import AnyAgent
from bot.service import Permission, Service
from bot.slack import modals
from bot.slack.blocks import Block
from bot.slack.interactions import ChannelForm, Form, Submission
from bot.slack.services import SlackServices


@dataclass(frozen=True)
class Trial:
    service: Service
    origin: str
    """The id of the command or the form, so that a repeat starts nothing."""
    agent: AnyAgent
    text: str


def form(services: SlackServices, service: Service, name: str) -> Block:
    chosen = _agent(services, name)[0].name if name else None
    service.require(Permission.START)
    offered = [agent for agent in services.engine.routing.agents.values() if _starter(services, agent)]
    return modals.trial(service.channel, offered, chosen)


def try_agent(services: SlackServices, service: Service, origin: str, name: str, text: str) -> None:
    agent, start = _agent(services, name)
    service.require(Permission.START)
    start(services, Trial(service, origin, agent, text))


def _submit(form: Submission) -> None:
    try_agent(form.services, form.service, form.view, form.values["agent"] or "", form.values["text"] or "")


FORMS: dict[str, Form] = {"trial": ChannelForm(Permission.START, _submit)}

Start = Callable[[SlackServices, Trial], None]


def _agent(services: SlackServices, name: str) -> tuple[AnyAgent, Start]:
    """Return the agent with this name and what starts it, or refuse if it takes no pasted text."""
    routing = services.engine.routing
    if not (agent := routing.agents.get(name.lower())):
        raise Refused(f"There is no agent called “{name}”. There are: {', '.join(routing.agents)}.")
    if not (start := _starter(services, agent)):
        raise Refused(f"{agent.name} can't run alone. It follows: {', '.join(routing.triggers(agent))}.")
    return agent, start


def _starter(services: SlackServices, agent: AnyAgent) -> Start | None:
    kind: type[Record] | None = services.engine.routing.starts_from(agent)
    return next((one.trials[kind] for one in services.features if kind and kind in one.trials), None)
