"""The default solver: bit-mask propagation and search, with other solvers in reserve."""
