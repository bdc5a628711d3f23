"""`countersign init`: asks for the tokens and projects, and writes `.env` and `countersign.toml`."""
