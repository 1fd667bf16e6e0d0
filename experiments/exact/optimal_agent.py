"""The agent that `optimum` gives: it follows a solution, and works out the state from percepts."""

from collections.abc import Sequence
from functools import cached_property, partial
from typing import Any

import numpy as np

from peaslab.agents.core.contract import PureAgent
from peaslab.agents.mdp import Solution
from peaslab.agents.planning.solvers.contract import Utilities
from peaslab.common import AgentError, NotExactError, brief
from peaslab.common.plain import hashable
from peaslab.environments.core.contract import Environment, defines, sensor
from peaslab.environments.derived.beliefs import BeliefWorld
from peaslab.environments.derived.tables import (
    Tables,
    confusable,
)
from peaslab.probability.distributions import outcomes


class OptimalAgent(PureAgent):
    """Follows a solution. Its memory is the state, or its belief, and the steps left.

    It keeps its policy in any world, so it can be tried in one that it was not made for.
    """

    name = "optimal"

    def __init__(self, solution: Solution, sees_state: bool) -> None:
        self.solution, self.sees_state = solution, sees_state
        self.sources = _Sources(solution.tables)

    def first_memory(self, world: Any, steps: int | None) -> Any:
        return None, steps

    def remember(self, memory: Any, last_action: Any, percept: Any) -> Any:
        solution, (known, left) = self.solution, memory
        if solution.settled == 0:
            left = None
        elif known is not None and left is not None:
            left -= 1
        known = self._update(known, last_action, percept)
        if known not in solution or not solution.process.live[solution.tables.index[known]]:
            raise AgentError(
                f"The optimal agent did not plan for the percept {brief(percept)} here; "
                "call optimum with the world, steps and start that it is to run with."
            )
        return solution.tables.states[solution.tables.index[known]], left

    def decide(self, memory: Any, legal: Sequence[Any]) -> tuple[Any, Any]:
        known, left = memory
        left = left and min(left, self.solution.steps or left)
        reason = Utilities("the optimum", partial(self.solution.q_values, known, left))
        return self.solution.action(known, left), reason

    @property
    def belief(self) -> Any:
        return None if self.sees_state or self.memory is None else self.memory[0]

    def _update(self, known: Any, action: Any, percept: Any) -> Any:
        tables = self.solution.tables
        world = tables.world
        if isinstance(world, BeliefWorld):
            return world.tracker.update(known, action, percept)
        if self.sees_state:
            return self.sources.state_of(action, percept) if defines(world, "percept") else percept
        first = (tables.states[number] for number in tables.start)
        possible = first if known is None else _support(world.transition(known, action))
        alive = [state for state in dict.fromkeys(possible) if not world.terminal(state)]
        if len(alive) == 1:
            return alive[0]
        return next(
            (state for state in alive if hashable(percept) in _percepts(world, state, action)), None
        )


class _Sources:
    """The state that each percept comes from."""

    __shared__ = True

    def __init__(self, tables: Tables) -> None:
        self.tables, self.by_action = tables, tables.world.percept_takes_action

    def state_of(self, action: Any, percept: Any) -> Any:
        return self.table.get((action if self.by_action else None, hashable(percept)))

    @cached_property
    def table(self) -> dict[Any, Any]:
        world, sense = self.tables.world, sensor(self.tables.world)
        return {
            (action, hashable(percept)): state
            for state, action in self.tables.arrivals()
            if not world.terminal(state)
            for percept in _support(sense(state, action))
        }


def is_traceable(tables: Tables) -> bool:
    """Whether the percept always tells which outcome came, so the state is never in doubt."""
    chancy = np.flatnonzero(np.diff(tables.first_outcome) > 1)

    def told_apart(numbers: Any, action: Any) -> bool:
        return confusable(tables.world, [(tables.states[n], action) for n in numbers]) is None

    try:
        afters = (tables.next_state[tables.outcomes(choice)] for choice in chancy)
        actions = (tables.world.actions[number] for number in tables.action[chancy])
        return told_apart(tables.start, None) and all(map(told_apart, afters, actions))
    except NotExactError:
        return False


def _support(result: Any) -> list[Any]:
    return [value for value, _ in outcomes(result)]


def _percepts(world: Environment, state: Any, action: Any) -> list[Any]:
    return list(map(hashable, _support(sensor(world)(state, action))))
