"""What a person's coding agent can do: learn what applies to its task, propose a decision, and ask."""
