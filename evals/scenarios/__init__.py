"""Scenarios: events in YAML, run on the real engine offline, with the agents and writes that must follow.

Each starts from an empty database on 4 March 2026 and the folder's `given.yaml`. The command fails on a
`critical` scenario, a missing agent, an unlisted write, or more than one other failure in ten.
"""
