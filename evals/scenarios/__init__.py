"""Scenarios: what happens to a project, and which agents and writes must and must not follow."""
