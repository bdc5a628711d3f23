"""Git: the mirror of a repository, and its sandboxed checkouts."""
