"""Decisions by experiment: criteria, and the results that meet them."""
