"""Drafts a bug from a person's report, or from failing CI on a default branch.

A report begins in `slack`, and `runs` starts its triage. `polling` watches CI.
"""
