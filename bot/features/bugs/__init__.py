"""Triage of bug reports and failing CI."""
