"""Agents that draft tickets and report on progress: digests, alerts and stand-ups."""
