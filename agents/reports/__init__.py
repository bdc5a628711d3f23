"""Facts that code works out from the record, for digests, briefings, answers and traces."""
