"""The textbook's agent types, and examples of them for the built-in worlds."""
