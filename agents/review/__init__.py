"""Agents that judge changes, bug reports and prompts."""
