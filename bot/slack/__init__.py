"""Slack, on Bolt. Listeners parse, store and acknowledge; messages are drawn from rows."""
