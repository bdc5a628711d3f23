"""Tickets: filing approved ones in a tracker, and following their issues.

Begin at `filing`, the write that creates or updates an issue. `progress` polls the trackers, and `policy`
decides which ticket an issue belongs to when a requirement is replaced. `comparing` keeps a waiting ticket's
match current, `linking` serves its buttons, and `existing_issues` writes links and comments.
"""
