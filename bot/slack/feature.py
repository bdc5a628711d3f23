"""What a feature adds to Slack. Each declares one `SlackFeature` as `SLACK`, and bot/app.py lists them."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class SlackFeature:
    pass
