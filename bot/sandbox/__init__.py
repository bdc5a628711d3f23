"""Where a repository's code and a model's code run."""

from bot.sandbox.choice import self_test

__all__ = ["self_test"]
