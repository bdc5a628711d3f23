"""Keeps what was merged for each decision and requirement, so that later changes can be held to them.

Begin with `merges`, which reads each merged pull request once. `reading` gives the result to the agents, and
`slack` lists it when a record is reversed.
"""
