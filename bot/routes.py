"""What runs when, what waits for a person, and what is written outside. No model has a say in this."""

from agents.architecture.adr_marker import adr_marker
from agents.architecture.adr_writer import adr_writer
from agents.architecture.decision_checker import decision_checker
from agents.architecture.diagram_updater import diagram_updater
from agents.architecture.drift_detector import drift_detector
from agents.architecture.traceability import traceability
from agents.coaching.commitment_tracker import commitment_tracker
from agents.coaching.concern_tracker import concern_tracker
from agents.experiments.decision_linker import decision_linker
from agents.experiments.evidence_collector import evidence_collector
from agents.experiments.readiness_detector import readiness_detector
from agents.knowledge.answerer import answerer
from agents.knowledge.briefing import briefing
from agents.knowledge.decision_logger import decision_logger
from agents.knowledge.publisher import publisher
from agents.project.alerts import alerts
from agents.project.backlog_matcher import backlog_matcher
from agents.project.code_reader import code_reader
from agents.project.digest import digest
from agents.project.issue_commenter import issue_commenter
from agents.project.standup import standup
from agents.project.ticket_writer import ticket_writer
from agents.project.work_breakdown import work_breakdown
from agents.records.adr import Adr
from agents.records.adr_mark import AdrMark
from agents.records.agent_question import AgentQuestion
from agents.records.backlog import IssueComment
from agents.records.board import Board
from agents.records.bug import Bug, UnfiledBug
from agents.records.bug_report import Breakage, Report
from agents.records.bulletin import AlertCheck, BriefingTime, DigestTime
from agents.records.diagram import DiagramChange
from agents.records.experiments import OpenDecision, Opening, Results
from agents.records.inquiry import Inquiry
from agents.records.meeting import IMPORTED, Discussion, History, Meeting
from agents.records.merge import BaseMoved
from agents.records.minutes import Action, Closure, Decision
from agents.records.plan import Plan
from agents.records.prompt_change import PromptChange, PromptEdit, PromptNotice
from agents.records.publication import Publication
from agents.records.pull import Pull
from agents.records.pull_request import PullRequest
from agents.records.recipe import Recipe
from agents.records.requirement import Requirement
from agents.records.standup import RollCall
from agents.records.suggestion import Suggestion
from agents.records.task import Ending, Feedback, Task
from agents.records.ticket import Ticket
from agents.records.verdict import Verdict
from agents.requirements.duplicate_finder import duplicate_finder
from agents.requirements.evidence_checker import evidence_checker
from agents.requirements.minutes import minutes
from agents.requirements.priority_classifier import priority_classifier
from agents.requirements.requirement_extractor import requirement_extractor
from agents.requirements.stale_detector import stale_detector
from agents.review.bugs.defect_triager import defect_triager
from agents.review.changes.doc_checker import doc_checker
from agents.review.changes.requirement_guard import requirement_guard
from agents.review.changes.reviewer import reviewer
from agents.review.changes.reviewer_of_tests import test_reviewer
from agents.review.prompts.prompt_regression import prompt_regression
from agents.ship.base_checker import base_checker
from agents.ship.clarifier import clarifier
from agents.ship.implementer import implementer
from agents.ship.merger import merger
from agents.ship.planner import planner
from agents.ship.pr_writer import pr_writer
from agents.ship.recipe_writer import recipe_writer
from agents.ship.tester import tester
from bot.features.publishing.diagrams import Redrawing
from bot.features.publishing.marking import Marking
from bot.features.publishing.publish import Publishing
from bot.features.pulls.commenting import Commenting
from bot.features.ship.delivery import Delivery
from bot.features.tickets.existing_issues import DecisionCommenting
from bot.features.tickets.filing import Filing
from bot.routing import Approved, Asked, Changed, Each, Fix, OfType, Routing, RunOptions, always, if_warned

FIX = Fix([(reviewer, test_reviewer), tester], by=implementer, rounds=2)

ROUTING = Routing(
    routes={
        Meeting: [
            (minutes, requirement_extractor, commitment_tracker, decision_linker),
            (evidence_checker, priority_classifier, duplicate_finder, drift_detector),
        ],
        OfType(Meeting, "coach"): [
            (minutes, commitment_tracker, concern_tracker, decision_linker),
            (evidence_checker, duplicate_finder, drift_detector),
        ],
        OfType(Meeting, "stand-up"): [
            (minutes, commitment_tracker, decision_linker),
            (evidence_checker, duplicate_finder, drift_detector),
        ],
        OfType(Meeting, IMPORTED): [(minutes, requirement_extractor), evidence_checker],
        History: [],
        Discussion: [decision_logger, (evidence_checker, duplicate_finder, drift_detector)],
        Suggestion: [(duplicate_finder, drift_detector)],
        Approved(Requirement): [ticket_writer, (backlog_matcher, code_reader)],
        Asked(Action, "Make ticket"): [ticket_writer, backlog_matcher],
        Approved(Decision): [(adr_writer, issue_commenter)],
        Approved(Adr): [(diagram_updater, adr_marker)],
        Changed(Meeting): [publisher],
        Board: [(traceability, work_breakdown, stale_detector)],
        DigestTime: [digest],
        RollCall: [standup],
        AlertCheck: [alerts],
        BriefingTime: [briefing],
        Inquiry: [answerer],
        AgentQuestion: [],
        PromptEdit: [prompt_regression],
        Report: [defect_triager, backlog_matcher],
        Breakage: [defect_triager, backlog_matcher],
        Opening: [],
        Results: [evidence_collector],
        Changed(Opening): [evidence_collector, (readiness_detector, publisher)],
        Task: [base_checker, recipe_writer, clarifier, planner],
        Approved(Plan): [Each(implementer, "tasks"), FIX, pr_writer],
        Approved(Feedback): [implementer, FIX, pr_writer],
        Approved(BaseMoved): [merger, implementer, FIX, pr_writer],
        Pull: [
            (
                reviewer,
                test_reviewer,
                doc_checker,
                drift_detector,
                decision_checker,
                requirement_guard,
                traceability,
                prompt_regression,
            )
        ],
    },
    gates={
        Requirement: always,
        Decision: always,
        Action: always,
        Closure: always,
        OpenDecision: always,
        Ticket: always,
        Bug: always,
        UnfiledBug: always,
        IssueComment: always,
        Adr: always,
        AdrMark: always,
        DiagramChange: always,
        PromptChange: always,
        Recipe: always,
        Plan: always,
        PullRequest: if_warned,
        Feedback: always,
        BaseMoved: always,
    },
    writes={
        Ticket: Filing(),
        Bug: Filing(),
        IssueComment: DecisionCommenting(),
        Publication: Publishing(),
        DiagramChange: Redrawing(),
        AdrMark: Marking(),
        PullRequest: Delivery(),
        Verdict: Commenting(),
    },
    news=[Ending, PromptNotice],
    options={
        Inquiry: RunOptions(queue="questions"),
        Task: RunOptions(queue="long steps", steerable=True, one_leg_at_a_time=True),
        Pull: RunOptions(revised_outside=True, model_optional=True),
    },
)
