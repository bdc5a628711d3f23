"""What the agents that read repositories share: diffs, tests, documents and checkout tools."""
