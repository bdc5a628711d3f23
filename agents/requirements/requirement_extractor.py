"""What a meeting said the product must do or be."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel

from agents.base import Agent, Context
from agents.meetings import offline_rules
from agents.meetings.claims import Claim, grounded
from agents.meetings.material import background, numbered
from agents.records import Card, Editable
from agents.records.meeting import Item, Meeting
from agents.text.speech import says

RequirementType = Literal["functional", "non-functional", "constraint", "goal"]
Level = Literal["P0", "P1", "P2"]

P0 = "P0 goes ahead of all other work, so it needs an approval of its own."


class Requirement(Item, frozen=True):
    kind = "requirement"
    prefix = "REQ"
    plural = "Requirements"

    type: Annotated[RequirementType, Editable("Type")] = "functional"
    priority: Annotated[Level | None, Editable("Priority")] = None
    """Set only by a person, to overrule the classifier."""

    def card(self) -> Card:
        return Card(self.text, labels=(self.type, self.priority) if self.priority else (self.type,))

    def edited(self, changes: dict[str, Any]) -> Self:
        requirement = super().edited(changes)
        others = tuple(warning for warning in requirement.warnings if warning != P0)
        warnings = (*others, P0) if requirement.priority == "P0" else others
        return requirement.model_copy(update={"warnings": warnings})


class RequirementClaim(Claim):
    type: RequirementType


class RequirementsReply(BaseModel):
    requirements: list[RequirementClaim]


class RequirementExtractor(Agent[Meeting, Requirement]):
    name = "requirement_extractor"
    group = "requirements"
    title = "Requirements"
    produces = (Requirement,)
    tier = "standard"
    reply = RequirementsReply

    def run(self, subject: Meeting, ctx: Context) -> Sequence[Requirement]:
        reply = ctx.ask(RequirementsReply, transcript=numbered(ctx.transcript.lines), **background(ctx))
        return [
            Requirement(**grounded(claim, ctx.transcript), type=claim.type) for claim in reply.requirements
        ]

    def run_offline(self, subject: Meeting, ctx: Context) -> Sequence[Requirement]:
        return [
            Requirement(**found.fields, type=_type(found.fields["text"]))
            for found in offline_rules.find(ctx.transcript)
            if found.kind == "requirement"
        ]


def _type(text: str) -> RequirementType:
    if says(r"goal|aim|objective|target", text):
        return "goal"
    if says(r"budget|costs?|prices?|licen[cs]e|legal\w*|law|compl(y|ian\w+)|contract|only", text):
        return "constraint"
    qualities = (
        r"(milli)?seconds?|latency|fast\w*|uptime|availab\w+|secur\w+|encrypt\w+|reliab\w+|accessib\w+|easy"
        r"|simple|friendly|scal\w+|compatib\w+"
    )
    return "non-functional" if says(qualities, text) else "functional"


requirement_extractor = RequirementExtractor()
