"""Estimates what a case will cost. The prices are real; the lengths of replies and loops are guesses."""

from agents.model.estimate import cost_of_call
from agents.prompting.golden import Exercise
from agents.prompting.template import Prompt
from bot.routing import AnyAgent
from bot.settings import Settings

REPLY_TOKENS = 2000
"""For a reply, including its thinking."""
MEETING_REPLY_TOKENS = 5000


def call(settings: Settings, agent: AnyAgent, prompt: Prompt, characters: int, reply: int) -> float:
    """Return the dollars for one call with this much material and this many tokens of reply."""
    assert agent.tier
    return cost_of_call(settings.models[agent.tier], prompt, characters, reply)


def loop(settings: Settings, agent: AnyAgent, prompt: Prompt, exercise: Exercise) -> float:
    """Return the dollars for a tool loop, as if nothing were cached."""
    turns = 6 if exercise.plan or exercise.blockers else 3
    return turns * call(settings, agent, prompt, len(exercise.model_dump_json()), REPLY_TOKENS)
