"""Limiting any agent to the actions that a function or a knowledge base allows."""
