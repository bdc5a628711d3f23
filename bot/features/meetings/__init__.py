"""Meetings: transcripts that people upload, decisions logged from Slack threads, and closing actions.

Begin at `slack.uploads`, which turns a shared file into a run, and `slack.layout`, which draws its thread.
The agents that read a meeting are listed in `bot/routes.py`. `done` closes an action, and `own_actions` finds
those that Home lists.
"""
