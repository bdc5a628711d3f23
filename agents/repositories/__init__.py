"""What the agents that work in a repository share: branches, changes under review and file tools."""
