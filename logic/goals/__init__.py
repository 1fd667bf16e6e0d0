"""kanren's goals, and the top-down search that answers them."""

import peaslab.logic.terms  # noqa: F401  (it checks kanren, so it must be the first to import it)
