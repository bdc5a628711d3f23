"""Answers questions from the project's records, with sources.

Begin with `slack`, which takes a question from a command or a mention. `runs` starts the run that answers
it.
"""
