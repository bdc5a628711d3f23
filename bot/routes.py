"""What runs when, what waits for a person, and what is written outside. No model has a say in this."""

from agents.meeting import Meeting
from agents.requirements.evidence_checker import evidence_checker
from agents.requirements.minutes import Action, Decision, minutes
from agents.requirements.priority_classifier import priority_classifier
from agents.requirements.requirement_extractor import Requirement, requirement_extractor
from bot.routing import Routing, always

ROUTING = Routing(
    routes={
        Meeting: [(minutes, requirement_extractor), (evidence_checker, priority_classifier)],
    },
    gates={Requirement: always, Decision: always, Action: always},
)
