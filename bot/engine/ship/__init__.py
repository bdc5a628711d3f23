"""`/ship`, from the words after it to its pull request's end."""
