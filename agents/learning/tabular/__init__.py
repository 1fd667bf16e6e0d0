"""Agents that learn from reward, with a table of action values."""
