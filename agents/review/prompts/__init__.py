"""The agent that compares a prompt's new wording with the one in force."""
