"""What the team knows how to do. Nothing here imports Slack, SQL or the engine."""
