"""Decisions by experiment: a question waits with its criteria until attached results meet them.

Begin with `runs`, which opens a decision and attaches results. Those come through `slack` or `webhook`, and
`readers` parses them. `policy` has a decision checked again when its evidence changes.
"""
