"""The tools by which a coding agent proposes a decision or asks a question. Each only leads to a card."""

from typing import Annotated

from pydantic import BeforeValidator, Field

from agents.interfaces.lookup import Arguments
from agents.records.item import MAX_STATEMENT
from agents.text.credentials import masked
from agents.tools import Misuse
from bot.engine.run import Refused
from bot.features.coding import requests
from bot.features.coding.outcomes import GetOutcome, Outcome, get_outcome
from bot.features.coding.requests import AgentRequest
from bot.service import Permission, Service
from bot.transcripts.text import visible

MAX_REASON = 400
"""As much of a quote as a card shows."""
MAX_QUESTION = 2000

_AS_SHOWN = BeforeValidator(lambda text: masked(visible(text)).strip() if isinstance(text, str) else text)
_CHANNEL = "The Slack channel's name or id. Leave it out if there is only one."


class ProposeDecision(Arguments, frozen=True):
    """Propose a decision to the team, as a card in Slack. Use it for a choice that others must follow, or
    that goes against a record in force. It is not on record, and must not be treated as agreed, until a
    person approves it. Sending the same decision again makes no second card.
    """

    decision: Annotated[str, Field(min_length=1, max_length=MAX_STATEMENT), _AS_SHOWN] = Field(
        description="One statement that makes sense alone, as it should read on record."
    )
    reason: Annotated[str, Field(min_length=1, max_length=MAX_REASON), _AS_SHOWN] = Field(
        description="Why, and what else you considered."
    )
    architectural: bool = Field(False, description="Whether it should get an ADR once it is approved.")
    channel: str = Field("", description=_CHANNEL)


class AskTeam(Arguments, frozen=True):
    """Put a question to the team, as a card in Slack that the whole channel sees. It interrupts people, so
    search the record first. Sending the same question again makes no second card.
    """

    question: Annotated[str, Field(min_length=1, max_length=MAX_QUESTION), _AS_SHOWN] = Field(
        description="Plain text, with the context and the options that someone needs to answer it."
    )
    channel: str = Field("", description=_CHANNEL)


def propose_decision(service: Service, asked: ProposeDecision) -> Outcome:
    request = AgentRequest(
        kind="decision",
        channel=_channel(service, asked.channel),
        by=service.user,
        text=asked.decision,
        reason=asked.reason,
        architectural=asked.architectural,
    )
    return _send(service, request)


def ask_team(service: Service, asked: AskTeam) -> Outcome:
    channel = _channel(service, asked.channel)
    return _send(
        service, AgentRequest(kind="question", channel=channel, by=service.user, text=asked.question)
    )


def _send(service: Service, request: AgentRequest) -> Outcome:
    service.require(Permission.VIEW, request.channel)
    service.require_presence(request.channel)
    if not service.may_suggest(request.channel):
        raise Refused("Nothing was sent: only a full member's agent can send a card.")
    requests.store(service.engine.database, request)
    return get_outcome(service, GetOutcome(request=request.id))


def _channel(service: Service, name: str) -> str:
    """Return the one channel of the viewer's that is meant. It never guesses, as some have guests."""
    # With those of the configuration, as a new project has no record to be listed by.
    configured = (
        one for project in service.engine.settings.config.projects.values() for one in project.channels
    )
    own = service.channel_names({*configured, *service.visibility.joined})
    meant = [id for id in own if not name or name.removeprefix("#") in (id, own[id])]
    if len(meant) == 1:
        return meant[0]
    if not own:
        raise Misuse("Nothing was sent: the person you work for is in no project's channel.")
    choices = ", ".join(sorted(id if own[id] == id else f"#{own[id]} ({id})" for id in own))
    raise Misuse(f"Nothing was sent. Ask the person you work for which channel it is for: {choices}.")
