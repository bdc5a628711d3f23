"""Drafts the requirements that a meeting stated."""

from collections.abc import Sequence

from pydantic import BaseModel

from agents.base import Agent, Capabilities, Context
from agents.meetings import offline_rules
from agents.meetings.claims import WeighedClaim, grounded
from agents.meetings.material import background, numbered
from agents.records.meeting import Meeting
from agents.records.requirement import Requirement, RequirementType
from agents.text.speech import says


class RequirementClaim(WeighedClaim):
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

    def takes(self, subject: Meeting, has: Capabilities) -> bool:
        # Imported meetings of every kind share one route.
        return subject.history != "imported" or subject.type == "team"

    def run(self, subject: Meeting, ctx: Context) -> Sequence[Requirement]:
        reply = ctx.ask(RequirementsReply, transcript=numbered(ctx.run.transcript.lines), **background(ctx))
        return [
            Requirement(**grounded(claim, ctx.run.transcript), type=claim.type)
            for claim in reply.requirements
        ]

    def run_offline(self, subject: Meeting, ctx: Context) -> Sequence[Requirement]:
        return [
            Requirement(**found.fields, type=_type(found.fields["text"]))
            for found in offline_rules.find(ctx.run.transcript)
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
