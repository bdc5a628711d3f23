"""Jira, GitHub and git. Their errors name the cause, and never hold a token."""
