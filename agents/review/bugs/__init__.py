"""The agent that triages a complaint, or red CI."""
