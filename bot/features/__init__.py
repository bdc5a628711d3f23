"""One folder for each feature, with its policy, jobs, writes and Slack code. None imports another."""

from collections.abc import Sequence
from dataclasses import dataclass

from bot.engine.policy import Policy


@dataclass(frozen=True)
class Feature:
    """What a feature adds to the bot, apart from Slack. Its `feature.py` declares one."""

    policies: Sequence[Policy] = ()
