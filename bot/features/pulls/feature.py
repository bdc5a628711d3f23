"""Declares the following and review of pull requests: a policy and two polls."""

from bot.features import Feature
from bot.features.pulls.following import follow_all
from bot.features.pulls.policy import PullPolicy
from bot.features.pulls.polling import poll_pull_requests

FEATURE = Feature(policies=[PullPolicy()], polls={25: follow_all, 30: poll_pull_requests})
