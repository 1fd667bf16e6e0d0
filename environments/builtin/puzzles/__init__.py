"""Puzzles as worlds: sliding tiles, river crossings, water jugs, queens and the valet."""
