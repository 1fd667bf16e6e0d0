"""Ready-made relations: over facts, lists, numbers and sympy expressions."""
