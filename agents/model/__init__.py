"""The one door to Claude."""
