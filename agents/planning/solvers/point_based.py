"""For hidden state with too many beliefs to list: solve at the beliefs that matter most."""

from functools import lru_cache, partial

from peaslab.agents.planning.solvers.contract import Utilities, UtilitySolver, UtilityTask
from peaslab.agents.pomdp.solution import BoundedSolution
from peaslab.common.text import number
from peaslab.environments.derived.tables import Tables
from peaslab.probability.beliefs import Belief

WORK = 2_000_000


class PointBasedSolver(UtilitySolver):
    """Each utility is a proved lower bound, and none is below that of repeating the action."""

    def __init__(self, task: UtilityTask, tables: Tables) -> None:
        super().__init__(task)
        self.solution = found = BoundedSolution(tables, task.steps, WORK, opening=not task.root)
        self.method = f"point-based; the optimum is {number(found.low)} to {number(found.high)}"
        self.decide = lru_cache(maxsize=20_000)(self._decide)

    def utilities(self, belief: Belief, steps_left: int | None) -> Utilities:
        return self.decide(belief, steps_left)

    def covers(self, belief: Belief, steps_left: int | None) -> bool:
        return self.solution.model.locate(belief) is not None

    def _decide(self, belief: Belief, left: int | None) -> Utilities:
        action, values = self.solution.choose(belief, left)
        seen = partial(self.solution.seen_value, belief, left)
        effort = len(belief) * len(values)
        return Utilities(
            self.method, values.copy, effort, preferred=action, belief=belief, seen=seen
        )
