"""Meetings: uploaded transcripts, decisions logged from threads, and closing actions."""
