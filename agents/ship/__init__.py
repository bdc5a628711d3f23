"""From a ticket to a reviewed, tested pull request."""
