"""What the agents that read transcripts share."""
