"""The agents, and the records that they make. Nothing here imports Slack, SQL or the engine."""
