"""The default solver: the most exact one that the size of the world allows."""

from typing import Any

from peaslab.agents.isolation.purity import steady_tables
from peaslab.agents.planning.solvers.contract import UtilitySolver, UtilityTask
from peaslab.agents.planning.solvers.exact import ExactSolver
from peaslab.agents.planning.solvers.lookahead import LookAhead
from peaslab.agents.planning.solvers.online import OnlineSolver
from peaslab.agents.planning.solvers.point_based import PointBasedSolver
from peaslab.common import BudgetError, NotExactError
from peaslab.environments.core.contract import Environment, sensor
from peaslab.environments.derived.beliefs import BeliefWorld
from peaslab.environments.derived.tables import Tables, observable
from peaslab.probability.distributions import Distribution

BELIEF_WORK = 150_000  # the outcomes weighed, beyond the world's own, before beliefs are "too many"
NOISY_WORK = 50_000  # the same, where chance keeps making new beliefs


def choose_solver(task: UtilityTask) -> UtilitySolver:
    """Solve over the states if they are seen, or else over the beliefs. Failing that, estimate."""
    if task.depth:
        return LookAhead(task)
    start = task.root and Distribution(tuple(task.root.items()))
    horizon = None if task.steps is None else max(task.steps, 1)  # nothing beyond it matters
    states = _listed(task.world, start, horizon, task.max_states)
    if states is None:
        return OnlineSolver(task)
    if observable(states):
        return ExactSolver(task, states)

    is_sample = task.root and task.root.salt
    belief_world = BeliefWorld(
        task.world, worth_listing(states, BELIEF_WORK + 3 * len(states.next_state))
    )
    if not is_sample and (beliefs := _listed(belief_world, task.root, horizon, task.max_states)):
        return ExactSolver(task, states, beliefs)

    try:
        return PointBasedSolver(task, states)
    except (BudgetError, NotExactError):  # the percepts are too many, or can only be sampled
        return OnlineSolver(task)


def worth_listing(states: Tables, most: int, least: int = NOISY_WORK) -> int:
    """How much work to spend on listing beliefs, before turning to the point-based solver.

    If the only chance is in the start, there are only so many. Otherwise they seldom run out.
    """
    sense = sensor(states.world)
    noisy = any(isinstance(sense(*arrival), Distribution) for arrival in states.arrivals())
    is_chancy = noisy or len(states.next_state) > len(states.action)
    return max(most // 20, least) if is_chancy else most


def _listed(world: Environment, start: Any, depth: int | None, max_states: int) -> Tables | None:
    """The world's tables, or None if it has too many states or chance that cannot be listed."""
    try:
        return steady_tables(world, start=start, depth=depth, max_states=max_states)
    except (BudgetError, NotExactError):
        return None
