"""Ready-made relations: over facts, lists, numbers and sympy expressions."""

import peaslab.logic.terms  # noqa: F401  (it checks kanren, so it must be the first to import it)
