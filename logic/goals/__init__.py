"""kanren's goals, and the top-down search that answers them."""

import peaslab.logic.terms  # it checks kanren, so it must be the first to import it

# isort: split
import peaslab.logic.goals.interop  # noqa: F401  (it registers kanren's forms of goal)
