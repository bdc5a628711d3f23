"""The outside services that hold a project's issues, code and meetings.

`tracker.py` and `forge.py` declare what the rest of the bot may ask of one. Each service has a folder, and
`project.py` alone chooses between them. `polled.py` and `meetings` do the same for Zoom and Google Meet.
An error raised here names its cause and never holds a token.
"""
