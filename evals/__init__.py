"""Measurements of quality and speed: `python -m evals` in a checkout."""
