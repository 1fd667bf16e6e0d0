"""Worlds on a grid of squares: the 4×3 world, maps, the parking lot, the cliff and a crowd."""
