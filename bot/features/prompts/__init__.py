"""Prompts: a project's overrides, their versions, and how they are compared."""
