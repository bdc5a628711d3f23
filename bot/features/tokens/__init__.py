"""Personal tokens, with which a coding agent sees over MCP what its owner sees in Slack."""
