"""Conversation: people ask about the record, or ask for a change to it.

Begin with `slack/listening.py`, which decides which messages are meant for the bot. `runs` starts the run
that answers one.
"""
