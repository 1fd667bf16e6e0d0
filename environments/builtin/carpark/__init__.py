"""The car park as a living system."""
