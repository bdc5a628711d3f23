"""How the agents run."""
