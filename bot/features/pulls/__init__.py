"""Review of pull requests."""
