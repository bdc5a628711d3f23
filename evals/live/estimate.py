"""Estimates what a case will cost. The prices are real; the lengths of replies and loops are guesses."""

from agents.model.meter import priced
from agents.prompting.golden import Exercise
from agents.prompting.template import Prompt
from bot.routing import AnyAgent
from bot.settings import Settings

CHARACTERS_A_TOKEN = 3
SCHEMA_TOKENS = 1500
"""For the reply's schema, or the tools' definitions."""
REPLY_TOKENS = 2000
"""For a reply, including its thinking."""
MEETING_REPLY_TOKENS = 5000


def call(settings: Settings, agent: AnyAgent, prompt: Prompt, characters: int, reply: int) -> float:
    """Return the dollars for one call with this much material and this many tokens of reply."""
    assert agent.tier
    characters += len(prompt.source) + sum(map(len, prompt.includes.values()))
    read = SCHEMA_TOKENS + characters // CHARACTERS_A_TOKEN
    return priced(settings.models[agent.tier], read, reply, 0, 0).usd


def loop(settings: Settings, agent: AnyAgent, prompt: Prompt, exercise: Exercise) -> float:
    """Return the dollars for a tool loop, as if nothing were cached."""
    turns = 6 if exercise.plan or exercise.blockers else 3
    return turns * call(settings, agent, prompt, len(exercise.model_dump_json()), REPLY_TOKENS)
