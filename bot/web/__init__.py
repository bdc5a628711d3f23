"""The HTTP endpoints: health, metrics and webhooks."""
