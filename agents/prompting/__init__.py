"""Prompt templates, the checks on a project's own, and their golden cases."""
