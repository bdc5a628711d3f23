"""From a complaint, or red CI, to a bug."""
