"""A run's thread as Slack would show it, for tests that run the engine with no workspace."""

from bot.app import LAYOUTS


def thread(run):
    return LAYOUTS.of(run).messages()


def among(text, *words):
    """Return those of the words that are in the text."""
    return [word for word in words if word in text]
