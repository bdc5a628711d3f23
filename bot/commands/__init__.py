"""The groups of commands that `cli.py` takes in."""
