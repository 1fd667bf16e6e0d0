"""CP-SAT's turns at a problem that our search finds hard.

Neither is always the quicker: on a large magic square ours is. So they take turns, each longer than
the last, until one of them gets somewhere.
"""

from collections.abc import Callable, Generator
from typing import Any

from peaslab.logic.constraints.effort import Effort
from peaslab.logic.constraints.tuned.network import ConstraintNetwork

FIRST_TURN = 100_000  # steps of our search, which take about as long as importing OR-Tools
SHARE = 4  # CP-SAT's steps for each of ours
GROWTH = 4  # CP-SAT starts afresh each time, so its turns are few


class CpSatTurns:
    """`translate()` gives the problem in CP-SAT's hands, or None if that cannot be."""

    def __init__(self, network: ConstraintNetwork, translate: Callable[[], Any]) -> None:
        self.network, self.translate = network, translate
        self.due = FIRST_TURN
        self.cpsat: Any = None
        self.feasible = True

    def turn(
        self, spent: int, patience: int, found: set[tuple[int, ...]], effort: Effort
    ) -> Generator[tuple[int, ...], None, bool]:
        """Yield the solutions not yet found. True if that is all, False if its turn is over."""
        if not self.feasible or spent < self.due:
            return False
        self.cpsat = self.cpsat or self.translate()
        if self.cpsat is None:
            self.feasible = False
            return False
        self.due, network = GROWTH * spent, self.network
        effort.note("sat", why="CP-SAT")
        self.cpsat.rule_out(map(network.assignment, sorted(found)))
        if not self.cpsat.can_decide(SHARE * spent):
            return False
        for assignment in self.cpsat.solutions():
            solution = tuple(network.universe.mask([value]) for value in assignment.values())
            network.show(solution, "CP-SAT", effort)
            yield solution
        effort.note("fail", why="CP-SAT proved that no other solution is left")
        return True
