"""Meetings in Slack: uploads, logged decisions, and marking an action done."""

from bot.slack.feature import SlackFeature

SLACK = SlackFeature()
