"""What a project has on record: reading it, searching it, asking about it, and its files in git."""
