"""People's pull requests, red CI and reported bugs."""
