"""Worlds whose dangers are hidden, and must be worked out from the squares next to them."""
