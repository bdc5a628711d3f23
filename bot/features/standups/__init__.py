"""Stand-ups: asking each person, and posting the summary."""
