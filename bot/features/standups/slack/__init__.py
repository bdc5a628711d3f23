"""Stand-ups in Slack: `/standup`, the direct messages, the forms and the summary."""
