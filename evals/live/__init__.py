"""The live tier: the agents with a real model, against what is expected of them and against a baseline."""
