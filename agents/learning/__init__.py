"""Agents that learn, and the files that they are saved in."""
