"""Agents that gather evidence for decisions that wait for an experiment's figures."""
