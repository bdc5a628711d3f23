"""Lets a project override its agents' prompts, and puts an edit into force only once it is approved.

Begin with `versions`, which says what is in force, and `polling`, which makes a card for each edit.
`overrides` reads the project's files, and `candidates` validates them. For the card, `trials` compares the
old version with the new: on `golden` cases, and on the past reviews that `review_cases` has kept.
"""
