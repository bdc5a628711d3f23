"""Declares the policy for evidence, and the summary of open decisions that other agents read."""

from agents.experiments.scoring import DecisionSummary
from agents.interfaces.activity import Activity, OpenDecisions
from agents.interfaces.memory import Memory
from bot.features import Feature
from bot.features.experiments.policy import EvidencePolicy

FEATURE = Feature(
    policies=[EvidencePolicy()],
    interfaces={OpenDecisions: lambda ctx: DecisionSummary(ctx.use(Memory), ctx.use(Activity))},
)
