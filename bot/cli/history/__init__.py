"""`countersign import`, which brings a folder of past meetings into a channel."""
