"""Serves the record to coding agents over MCP. The SDK is slow to load, so import this only to serve."""
