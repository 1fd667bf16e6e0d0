"""Why a problem has no solution: some constraints that cannot all hold, though any fewer can.

Suspects are left out, from the last to the first. If there is still no solution, they stay out.
If leaving out just one gives a solution, then that one is needed.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import Any

from unification import Var

from peaslab.logic.constraints.expressions import Constraint
from peaslab.logic.constraints.problem import CSP, FEW_VALUES

Assignment = dict[Var, Any]

FEW_VARIABLES = 8  # a constraint on more is slow to test, and one change seldom repairs it
MAX_REPAIRS = 4  # for each variable of a broken constraint


def minimal_conflict(
    rules: list[Constraint],
    suspects: list[Constraint],
    solve: Callable[[list[Constraint]], Assignment | None],
) -> list[Constraint]:
    """The suspects to blame. The `rules` have a solution, but not together with all of those."""
    suspects, needed = list(dict.fromkeys(suspects)), set[Constraint]()
    problem, at_once = CSP(rules), len(suspects)
    while len(suspects) > 1 and (doubtful := [c for c in suspects if c not in needed]):
        at_once = min(at_once, len(doubtful) // 2) or 1
        left_out = set(doubtful[-at_once:])
        rest = [c for c in suspects if c not in left_out]
        if (solution := solve(rules + rest)) is None:
            suspects, at_once = rest, 2 * at_once
        elif at_once > 1:
            at_once //= 2
        else:
            _rotate(doubtful[-1], solution, problem, suspects, needed)
    return suspects


def _rotate(
    broken: Constraint,
    solution: Assignment,
    problem: CSP,
    suspects: list[Constraint],
    needed: set[Constraint],
) -> None:
    """Model rotation, which finds more suspects that are `needed`, without a search for each.

    The solution breaks just one constraint. If changing one variable repairs that, and breaks just
    one other suspect, then the other is needed too, and the same can be tried on it.
    """
    uses = defaultdict(list)
    for each in [rule for rule, _ in problem.constraints] + suspects:
        for x in each.variables:
            uses[x].append(each)
    needed.add(broken)
    doubtful, stack = set(suspects) - needed, [(broken, solution)]
    while stack:
        broken, solution = stack.pop()
        for x in broken.variables if len(broken.variables) <= FEW_VARIABLES else ():
            for changed in islice(_repairs(broken, solution, x, problem.domains[x]), MAX_REPAIRS):
                failed = list(islice((c for c in uses[x] if not c.holds(changed)), 2))
                if len(failed) == 1 and failed[0] in doubtful:
                    doubtful.remove(failed[0])
                    needed.add(failed[0])
                    stack.append((failed[0], dict(changed)))


def _repairs(
    broken: Constraint, solution: Assignment, x: Var, values: Sequence[Any]
) -> Iterator[Assignment]:
    """The solution with each value of x that makes a constraint hold, the smallest change first."""
    if len(values) <= FEW_VALUES:
        changed, start = dict(solution), values.index(solution[x])
        for place in sorted(range(len(values)), key=lambda place: abs(place - start)):
            changed[x] = values[place]
            if broken.holds(changed):
                yield changed
