"""The database is the state: its tables, and the queries that need no routing table."""
