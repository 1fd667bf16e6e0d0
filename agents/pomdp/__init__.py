"""Acting under hidden state: alpha vectors, the point-based solver, and online planning."""
