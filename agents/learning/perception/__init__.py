"""Turning sentences and sounds into numbers, and recognising them."""
