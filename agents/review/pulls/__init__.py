"""Someone's pull request: what it was asked to do, and the verdict on it."""
