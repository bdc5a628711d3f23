"""Agents that read a change and run none of it."""
