"""A run's thread as Slack would show it, for tests that run the engine with no workspace."""

from bot.app import LAYOUTS


def thread(run):
    return LAYOUTS.of(run).messages()
