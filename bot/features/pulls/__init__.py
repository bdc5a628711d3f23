"""Reviews other people's pull requests, and keeps one comment with the verdict on each.

Begin with `polling`, which finds what to review, and `runs`, which follows one pull request to its end.
`verdicts` sums up what the agents found, and `commenting` writes that on the pull request.
"""
