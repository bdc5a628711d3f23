"""Reads of the record, each limited to what one channel or person may see."""
