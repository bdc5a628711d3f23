"""Runs a repository's code and a model's commands in isolation from the host."""

from bot.sandbox.backends import self_test

__all__ = ["self_test"]
