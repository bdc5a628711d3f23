"""Transcripts in, record files out, for a team that approves by merging them."""
