"""Agents that follow commitments and a coach's concerns from meeting to meeting."""
