"""What this feature adds to the bot."""

from bot.features import Feature
from bot.features.prompts import watch
from bot.features.prompts.policy import PromptChangePolicy
from bot.features.prompts.review_cases import ReviewCases

FEATURE = Feature(policies=[PromptChangePolicy(), ReviewCases()], polls={10: watch.keep_up})
