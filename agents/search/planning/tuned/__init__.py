"""A* with LM-cut and greedy search with FF, on flat arrays, so that numba can compile them."""
