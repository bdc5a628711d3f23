"""`/ship`: from a task to a pull request."""
