"""Tickets: filing them, and following their issues."""
