"""The inner loops over tables, each written once, in the Python that numba can compile.

Each works on one-dimensional arrays, and writes its results into some of them.
"""

from typing import Any

import numpy as np

from peaslab.common.compiling import entries, kernel

ROUNDING = 2.0**-50  # a few units in the last place of a float
LARGE, PASSES = 150_000, 30  # entries of a large table, and the passes that solving it will take


def one_pass(*arguments: Any) -> int:
    """The work of a pass over a table. The first over a large table is a sign of more to come."""
    size = entries(*arguments)
    return size * PASSES if size >= LARGE else size


table_kernel = kernel(work=one_pass, views=True)


@table_kernel
def sweep(
    first_choice: Any,
    first_outcome: Any,
    next_state: Any,
    probability: Any,
    reward: Any,
    discount: float,
    values: Any,
    policy: Any,
    order: Any,
) -> float:
    """Update each state in turn, in place (Gauss-Seidel), and give the largest change.

    A choice that may leave the state as it was is solved as if repeated until it does not. So is
    one that may lead to a state of no value yet (NaN), which makes a good first guess.
    """
    largest = 0.0
    for state in order:
        best, chosen = -np.inf, first_choice[state]
        for choice in range(first_choice[state], first_choice[state + 1]):
            future, leaving = 0.0, 0.0
            for outcome in range(first_outcome[choice], first_outcome[choice + 1]):
                after = next_state[outcome]
                if after != state and values[after] == values[after]:
                    future += probability[outcome] * values[after]
                    leaving += probability[outcome]
            leaving = 1.0 - discount + discount * leaving
            if leaving > 0.0:
                value = (reward[choice] + discount * future) / leaving
                if value > best:
                    best, chosen = value, choice
        largest = max(largest, abs(best - values[state]))
        values[state], policy[state] = best, chosen
    return largest


@table_kernel
def advantages(
    first_choice: Any,
    first_outcome: Any,
    next_state: Any,
    probability: Any,
    reward: Any,
    discount: float,
    values: Any,
    result: Any,
) -> None:
    """Q(state, choice) - V(state), summed from differences so that a tiny one is not lost."""
    for state in range(len(values)):
        here = values[state]
        for choice in range(first_choice[state], first_choice[state + 1]):
            total = reward[choice] - (1.0 - discount) * here
            size = abs(reward[choice])
            for outcome in range(first_outcome[choice], first_outcome[choice + 1]):
                term = discount * probability[outcome] * (values[next_state[outcome]] - here)
                total += term
                size += abs(term)
            result[choice] = total if abs(total) >= ROUNDING * size else 0.0


@table_kernel
def expectations(first_outcome: Any, probability: Any, amount: Any, result: Any) -> None:
    """The mean amount of each choice. A fair bet gives exactly 0, whatever the rounding."""
    for choice in range(len(result)):
        total, size = 0.0, 0.0
        for outcome in range(first_outcome[choice], first_outcome[choice + 1]):
            total += probability[outcome] * amount[outcome]
            size += probability[outcome] * abs(amount[outcome])
        result[choice] = total if abs(total) >= ROUNDING * size else 0.0


@table_kernel
def arrivals(
    first_outcome: Any, next_state: Any, probability: Any, targets: Any, result: Any
) -> None:
    """Each choice's chance of entering a target state."""
    for choice in range(len(result)):
        total = 0.0
        for outcome in range(first_outcome[choice], first_outcome[choice + 1]):
            total += probability[outcome] * targets[next_state[outcome]]
        result[choice] = total


@table_kernel
def maxima(first_choice: Any, amount: Any, best: Any, policy: Any) -> None:
    """Each state's largest amount, and the first choice that has it."""
    for state in range(len(best)):
        first, end = first_choice[state], first_choice[state + 1]
        if first < end:
            top, chosen = amount[first], first
            for choice in range(first, end):
                if amount[choice] > top:
                    top, chosen = amount[choice], choice
            best[state], policy[state] = top, chosen


@table_kernel
def gather(
    first_outcome: Any, next_state: Any, probability: Any, choices: Any, states: Any, chances: Any
) -> None:
    """Copy out the outcomes of some choices."""
    place = 0
    for choice in choices:
        for outcome in range(first_outcome[choice], first_outcome[choice + 1]):
            states[place], chances[place] = next_state[outcome], probability[outcome]
            place += 1


@table_kernel
def step_back(
    first_choice: Any,
    first_outcome: Any,
    next_state: Any,
    probability: Any,
    reward: Any,
    discount: float,
    values: Any,
    lengths: Any,
    new_values: Any,
    new_lengths: Any,
    policy: Any,
) -> bool:
    """Values and expected lengths with one more step left, and whether the policy changed.

    Of equally good choices, take the one that ends soonest, and then the one that was best with
    fewer steps left, so that no reward is put off.
    """
    changed = False
    for state in range(len(values)):
        best, soonest, chosen = 0.0, 0.0, policy[state]
        for choice in range(first_choice[state], first_choice[state + 1]):
            future, length = 0.0, 1.0
            for outcome in range(first_outcome[choice], first_outcome[choice + 1]):
                future += probability[outcome] * values[next_state[outcome]]
                length += probability[outcome] * lengths[next_state[outcome]]
            value = reward[choice] + discount * future
            tie = 4 * ROUNDING * abs(value)
            if choice == first_choice[state] or value > best + tie:
                best, soonest, chosen = value, length, choice
            elif value >= best - tie:
                best = max(best, value)
                if length < soonest * (1 + (1e-9 if choice == policy[state] else -1e-9)):
                    soonest, chosen = length, choice
        changed = changed or chosen != policy[state]
        new_values[state], new_lengths[state], policy[state] = best, soonest, chosen
    return changed
