"""Parsers for diffs, tests, documents and test runners' output. They need no repository and no records."""
