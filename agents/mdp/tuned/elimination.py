"""Solving a Markov chain in any kind of number: formulas, or decimals for very long odds."""

import heapq
from collections.abc import Mapping, Sequence
from typing import Any

from peaslab.agents.mdp.tuned.linear import PrecisionError

MAX_WORK = 3_000_000  # multiplications in one elimination


def eliminate(
    moves: Mapping[int, Sequence[tuple[int, Any]]],
    rewards: Mapping[int, Any],
    discount: Any,
    max_work: int = MAX_WORK,
) -> dict[int, Any]:
    """Solve a chain by taking out one state at a time. A state with no `moves` is worth 0.

    Nothing is subtracted (Grassmann, Taksar and Heyman), so rare events keep their digits.
    """
    rewards = dict(rewards)
    ending = dict.fromkeys(moves, 1 - discount)
    onward: dict[int, dict[int, Any]] = {state: {} for state in moves}
    entering: dict[int, set[int]] = {state: set() for state in moves}

    def link(state: int, after: int, weight: Any) -> None:
        if after not in moves:
            ending[state] += weight
        elif after != state:
            onward[state][after] = onward[state].get(after, 0) + weight
            entering[after].add(state)

    def cost(state: int) -> int:
        return len(entering[state]) * len(onward[state])

    for state, outcomes in moves.items():
        for after, probability in outcomes:
            link(state, after, discount * probability)
    queue, taken = sorted((cost(state), state) for state in moves), []
    while queue:
        expected, state = heapq.heappop(queue)
        if cost(state) > expected:  # the cheapest go first, and this one has grown dearer
            heapq.heappush(queue, (cost(state), state))
            continue
        max_work -= cost(state) + 1
        leaving = sum(onward[state].values(), ending[state])
        if max_work < 0 or not leaving:
            raise PrecisionError
        for before in entering[state]:
            share = onward[before].pop(state) / leaving
            rewards[before] += share * rewards[state]
            ending[before] += share * ending[state]
            for after, weight in onward[state].items():
                link(before, after, share * weight)
        for after in onward[state]:
            entering[after].remove(state)
        taken.append((state, leaving))

    values: dict[int, Any] = {}
    for state, leaving in reversed(taken):
        future = (weight * values[after] for after, weight in onward[state].items())
        values[state] = sum(future, rewards[state]) / leaving
    return values
