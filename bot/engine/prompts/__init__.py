"""Prompts are versioned like code: what is in force for a project, what it wants, and the way between."""
