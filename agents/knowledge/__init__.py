"""Agents that publish records, answer questions, brief meetings and log decisions from threads."""
