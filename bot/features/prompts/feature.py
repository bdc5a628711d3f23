"""Declares prompt versions: their policies, their poll, and the prompt that each step is given."""

from agents.interfaces.prompt_versions import PromptTrials
from agents.prompting.template import Prompt
from bot.features import Feature
from bot.features.prompts.policy import PromptChangePolicy
from bot.features.prompts.polling import poll_prompts
from bot.features.prompts.review_cases import ReviewCases
from bot.features.prompts.trials import StepPromptTrials
from bot.features.prompts.versions import prompt_for

FEATURE = Feature(
    policies=[PromptChangePolicy(), ReviewCases()],
    polls={10: poll_prompts},
    interfaces={
        Prompt: lambda ctx: prompt_for(ctx.engine, ctx.channel, ctx.agent),
        PromptTrials: lambda ctx: StepPromptTrials(ctx.engine, ctx.step_row, ctx.channel),
    },
)
