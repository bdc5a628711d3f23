"""Meetings: transcripts that people upload, and decisions logged from Slack threads.

Begin at `slack.uploads`, which turns a shared file into a run, and `slack.layout`, which draws its thread.
`slack.recap` is the first message of that thread, and `slack.review` has the three that follow.
The agents that read a meeting are listed in `bot/routes.py`.
"""
