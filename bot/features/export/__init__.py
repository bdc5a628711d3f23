"""Gives people their approved records as files: `tables` writes CSV and JSON, and `page` draws `chains`."""
