"""Agents that are given the world's rules: goal-based, utility-based and game players."""
