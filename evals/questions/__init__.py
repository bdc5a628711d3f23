"""Asks the bot questions about a made-up project, in the local workspace, and scores its answers."""
