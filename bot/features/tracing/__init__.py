"""Traces a record from what was said to what was merged, and keeps a project's reports up to date.

Begin with `slack`, which serves `/countersign why`. `board` holds the run whose cards are the reports.
"""
