"""Digests, alerts and briefings, on a schedule or on demand."""
