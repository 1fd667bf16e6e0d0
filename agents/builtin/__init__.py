"""Agents that are written for one built-in world."""
