"""Scenarios: events in YAML, run on the real engine offline, with the agents and writes that must follow."""
