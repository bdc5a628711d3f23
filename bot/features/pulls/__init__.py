"""Follows people's pull requests, reviews them, and keeps one comment with the verdict on each.

Begin with `following`, which keeps a copy of them all, and `subjects`, which says what each is for.
`polling` finds what to review in that copy, and `runs` takes one review to its end.
`verdicts` sums up what the agents found, and `commenting` writes that on the pull request.
"""
