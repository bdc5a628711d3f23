"""What runs when, what waits for a person, and what is written outside. No model has a say in this."""

from agents.meeting import Meeting
from agents.requirements.evidence_checker import evidence_checker
from agents.requirements.minutes import Action, Decision, minutes
from agents.requirements.priority_classifier import priority_classifier
from agents.requirements.requirement_extractor import Requirement, requirement_extractor
from agents.review.reviewer import reviewer
from agents.ship.clarifier import clarifier
from agents.ship.implementer import implementer
from agents.ship.plan import Plan
from agents.ship.planner import planner
from agents.ship.pr_writer import pr_writer
from agents.ship.pull_request import PullRequest
from agents.ship.task import Ending, Feedback, Task
from agents.ship.tester import tester
from bot.routing import Approved, Each, Fix, Routing, always, if_warned
from bot.services.delivery import Delivery

FIX = Fix([reviewer, tester], by=implementer, rounds=2)

ROUTING = Routing(
    routes={
        Meeting: [(minutes, requirement_extractor), (evidence_checker, priority_classifier)],
        Task: [clarifier, planner],
        Approved(Plan): [Each(implementer, "tasks"), FIX, pr_writer],
        Approved(Feedback): [implementer, FIX, pr_writer],
    },
    gates={
        Requirement: always,
        Decision: always,
        Action: always,
        Plan: always,
        PullRequest: if_warned,
        Feedback: always,
    },
    writes={PullRequest: Delivery()},
    news=[Ending],
    long=[Task],
)
