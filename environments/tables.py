"""A world's reachable states, numbered, with its transitions as sparse arrays."""

from array import array
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from peaslab.common import BudgetError, WorldError, brief, progress
from peaslab.environments.contract import Environment, require_rules, require_state
from peaslab.environments.distributions import outcomes
from peaslab.environments.worlds import name_of

MAX_STATES = 3_000_000


@dataclass(frozen=True, eq=False)
class Tables:
    """State s has the choices `first_choice[s] : first_choice[s + 1]`, one for each legal action,
    and a terminal state has none. Choice c has the outcomes `first_outcome[c] : first_outcome[c + 1]`,
    in the order that the world lists them, so that one random number picks the same one here.
    """

    world: Environment
    states: list[Any]
    index: dict[Any, int]
    start: NDArray[np.int32]  # the first states, as the world lists them
    start_probability: NDArray[np.float64]
    first_choice: NDArray[np.int64]
    action: NDArray[np.int32]  # of each choice, as a position in world.actions
    first_outcome: NDArray[np.int64]
    next_state: NDArray[np.int32]  # of each outcome
    probability: NDArray[np.float64]
    reward: NDArray[np.float64]

    __shared__ = True


def tabulate(world: Environment, *, start: Any = None, max_states: int = MAX_STATES) -> Tables:
    """List every state that can be reached from the start, breadth first."""
    require_rules(world, "Tabulating")
    states: list[Any] = []
    index: dict[Any, int] = {}

    def number(state: Any, method: str) -> int:
        require_state(state, f"{name_of(world)}.{method}")
        if state not in index:
            if len(states) >= max_states:
                raise BudgetError("Listing the states", max_states, "states", "max_states")
            index[state] = len(states)
            states.append(state)
        return index[state]

    starts = outcomes(world.start() if start is None else start)
    first = [number(state, "start") for state, _ in starts]
    position = {action: i for i, action in enumerate(world.actions)}
    first_choice, first_outcome = array("q", [0]), array("q", [0])
    actions, next_states, probabilities, rewards = array("i"), array("i"), array("d"), array("d")
    with progress("Listing states") as advance:
        for state in states:
            if not world.terminal(state):
                legal = world.legal(state)
                if not legal:
                    raise WorldError(f"{brief(state)} has no legal action; make it terminal.")
                for action in legal:
                    for after, p in outcomes(world.transition(state, action)):
                        next_states.append(number(after, "transition"))
                        probabilities.append(p)
                        rewards.append(world.reward(state, action, after))
                    actions.append(position[action])
                    first_outcome.append(len(next_states))
            first_choice.append(len(actions))
            advance(1)
    return Tables(
        world,
        states,
        index,
        np.array(first, dtype=np.int32),
        np.array([p for _, p in starts], dtype=np.float64),
        np.asarray(first_choice),
        np.asarray(actions),
        np.asarray(first_outcome),
        np.asarray(next_states),
        np.asarray(probabilities),
        np.asarray(rewards),
    )
