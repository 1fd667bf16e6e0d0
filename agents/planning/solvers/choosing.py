"""The default solver: the most exact one that the size of the world allows."""

from typing import Any

from peaslab.agents.isolation.purity import steady_tables
from peaslab.agents.planning.solvers.contract import UtilitySolver, UtilityTask
from peaslab.agents.planning.solvers.exact import ExactSolver
from peaslab.agents.planning.solvers.lookahead import LookAhead
from peaslab.agents.planning.solvers.near_beliefs import NearBeliefs
from peaslab.common import BudgetError, NotExactError
from peaslab.environments.core.contract import Environment
from peaslab.environments.derived.beliefs import BeliefWorld
from peaslab.environments.derived.tables import Tables, observable
from peaslab.probability.distributions import Distribution

BELIEF_WORK = 150_000  # the outcomes weighed, beyond the world's own, before beliefs are "too many"


def choose_solver(task: UtilityTask) -> UtilitySolver:
    """Solve over the states if they are seen, or else over the beliefs. Failing that, estimate."""
    if task.depth:
        return LookAhead(task)
    start = task.root and Distribution(tuple(task.root.items()))
    horizon = None if task.steps is None else max(task.steps, 1)  # nothing beyond it matters
    states = _listed(task.world, start, horizon, task.max_states)
    if states is None:
        return LookAhead(task)
    if observable(states):
        return ExactSolver(task, states, hidden=False)

    is_sample = task.root and task.root.salt
    belief_world = BeliefWorld(task.world, BELIEF_WORK + 3 * len(states.next_state))
    if not is_sample and (beliefs := _listed(belief_world, task.root, horizon, task.max_states)):
        return ExactSolver(task, beliefs, hidden=True)

    if states.depth is not None:  # these stop at the step limit, and an estimate needs them all
        states = _listed(task.world, start, None, task.max_states)
    return NearBeliefs(task, states) if states else LookAhead(task)


def _listed(world: Environment, start: Any, depth: int | None, max_states: int) -> Tables | None:
    """The world's tables, or None if it has too many states or chance that cannot be listed."""
    try:
        return steady_tables(world, start=start, depth=depth, max_states=max_states)
    except (BudgetError, NotExactError):
        return None
