"""Declares the tools for coding agents, and the handler that gives their requests a card."""

from bot.events.handlers import Handler
from bot.features import Feature, McpTool
from bot.features.coding.applies import WhatApplies, what_applies
from bot.features.coding.outcomes import GetOutcome, get_outcome
from bot.features.coding.requests import AgentRequest
from bot.features.coding.runs import start
from bot.features.coding.sending import AskTeam, ProposeDecision, ask_team, propose_decision

FEATURE = Feature(
    handlers=[Handler(AgentRequest, start)],
    mcp_tools=[
        McpTool("what_applies", WhatApplies, what_applies),
        McpTool("propose_decision", ProposeDecision, propose_decision, read_only=False),
        McpTool("ask_team", AskTeam, ask_team, read_only=False),
        McpTool("get_outcome", GetOutcome, get_outcome),
    ],
)
