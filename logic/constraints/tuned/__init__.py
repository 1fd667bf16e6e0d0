"""The default solver: bit-mask propagation and search, with PySAT and tabu search in reserve."""
