"""Agents that write ADRs, update diagrams, and find what conflicts with them."""
