"""Agents that turn a ticket into a reviewed, tested pull request."""
