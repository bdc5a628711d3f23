"""Estimates what importing a meeting will cost. The prices are real; the lengths of replies are a guess."""

from agents.meetings.material import numbered
from agents.model.estimate import cost_of_call
from agents.prompting.template import Prompt
from agents.records.meeting import Meeting
from agents.records.transcript import Transcript
from agents.requirements.evidence_checker import LEAST, SHARE, evidence_checker
from bot.engine.core import Engine
from bot.routing import agents_in

SHORTEST_REPLY = 1000
"""Tokens, thinking included."""
BYTES_A_REPLY_TOKEN = 15
"""An hour's transcript, of about 60 kB, then gets a reply of 5,000 tokens."""


def estimate(engine: Engine, channel: str, meeting: Meeting, transcript: Transcript) -> float:
    """Return the dollars for the meeting's route, which is free with no key."""
    settings, routing, usd = engine.settings, engine.routing, 0.0
    size = len(numbered(transcript.lines).encode())
    for agent in agents_in(routing.route(routing.trigger_for(meeting))):
        if engine.claude and agent.tier and agent.takes(meeting, settings.project(channel).has):
            read = min(size, max(LEAST, int(SHARE * size))) if agent is evidence_checker else size
            prompt, reply = Prompt.load(agent.group, agent.name), SHORTEST_REPLY + read // BYTES_A_REPLY_TOKEN
            usd += cost_of_call(settings.models[agent.tier], prompt, read, reply)
    return usd
