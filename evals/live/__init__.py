"""The live evals, which run the agents with a real model and compare the results with a baseline."""
