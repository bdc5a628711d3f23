"""From a meeting to minutes, requirements, decisions and actions."""
