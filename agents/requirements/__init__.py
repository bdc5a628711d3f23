"""Agents that turn a meeting into minutes, requirements, decisions and actions, and check those."""
