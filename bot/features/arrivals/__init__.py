"""Meetings that nobody uploads: those that are polled from Zoom and Meet, and those posted to the webhook.

Both are stored as events. An event's key is what makes a meeting arrive once, even if it is then forgotten.
"""
