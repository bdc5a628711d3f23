"""Declares the review of pull requests: its policy and its poll."""

from bot.features import Feature
from bot.features.pulls.policy import PullPolicy
from bot.features.pulls.polling import poll_pull_requests

FEATURE = Feature(policies=[PullPolicy()], polls={30: poll_pull_requests})
