"""Agents that act on what they can prove."""
