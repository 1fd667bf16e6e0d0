"""The same methods in sequence form, on arrays. `textbook.py` is their oracle."""
