"""Publishing: approved records as files in git, and the edits that come back from there."""
