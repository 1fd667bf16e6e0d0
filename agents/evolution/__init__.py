"""NEAT, which evolves the shape of a network along with its weights."""
