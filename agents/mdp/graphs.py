"""What can happen, whatever the odds: components, end components, and the ways to a target.

No rounding enters these answers, so an event is told from an impossible one however rare it is.
"""

from typing import Any, NamedTuple

import numpy as np

from peaslab.agents.mdp.kernels import Kernel
from peaslab.agents.mdp.process import Mask, Numbers, Process


class Ways(NamedTuple):
    """How to get to a set of target states."""

    order: Numbers  # the states that can, nearest first, from the targets themselves
    reaches: Mask
    policy: Numbers  # for each of them, a choice that may bring it nearer


def components(process: Process) -> Numbers:
    """Each state's strongly connected component. None leads to one with a higher number."""
    first_edge = process.first_outcome[process.first_choice]
    component, *work = np.zeros((6, process.size), np.uint32)
    _tarjan(first_edge, process.next_state, component, *work)
    return np.array(component)


def longest_path(process: Process) -> float:
    """The most steps that an episode can take, which is infinite if a state can come twice."""
    component = components(process)
    if component.max() + 1 < process.size:
        return np.inf
    order, steps = np.empty_like(component), np.zeros(process.size)
    order[component] = np.arange(process.size)
    _count_steps(process.first_outcome[process.first_choice], process.next_state, order, steps)
    return float(steps.max())


def ways_to(process: Process, targets: Mask) -> Ways:
    """Search backwards, breadth first, from the targets."""
    first_entry = np.zeros(process.size + 2, np.uint32)
    entries = np.empty(len(process.next_state), np.uint32)
    _reverse(process.first_outcome, process.next_state, first_entry, entries)
    order, policy = np.zeros((2, process.size), np.uint32)
    reaches = targets.copy()
    count = _search_back(first_entry, entries, process.owner, reaches, order, policy)
    return Ways(order[:count], reaches, policy)


def sure_ways_to(process: Process, targets: Mask) -> tuple[Mask, Mask]:
    """The states that can get to a target with probability 1, and the choices that keep it so."""
    safe, part = np.ones(len(process.reward), bool), process
    while True:
        sure = ways_to(part, targets).reaches
        if sure.all() or not _prune(process, safe, np.where(sure, 0, 1 + np.arange(process.size))):
            return sure, safe & sure[process.owner]
        safe &= sure[process.owner]
        part = process.select(safe)


def end_components(process: Process, allowed: Mask) -> tuple[Numbers, Mask]:
    """The sets of states in which the allowed choices can keep an agent going round for ever.

    Gives a number for each state, shared by those of one set, and the choices that stay inside.
    """
    inner = allowed.copy()
    while inner.any():
        component = components(process if inner.all() else process.select(inner))
        if not _prune(process, inner, component):
            return component, inner
    return np.arange(process.size, dtype=np.uint32), inner


def ending_policy(process: Process, policy: Numbers) -> Numbers:
    """The policy, changed in just the states from which it could never end."""
    ends = ways_to(process.following(policy), ~process.live).reaches
    return policy if ends.all() else np.where(ends, policy, ways_to(process, ends).policy)


def _prune(process: Process, kept: Mask, group: Any) -> bool:
    """Drop the choices that may leave their state's group, and say whether there were any."""
    shape = process.first_choice, process.first_outcome, process.next_state
    return bool(_drop_leaving(*shape, group.astype(np.uint32), kept))


@Kernel
def _drop_leaving(
    first_choice: Any, first_outcome: Any, next_state: Any, group: Any, kept: Any
) -> bool:
    dropped = False
    for state in range(len(group)):
        for choice in range(first_choice[state], first_choice[state + 1]):
            for outcome in range(first_outcome[choice], first_outcome[choice + 1]):
                if kept[choice] and group[next_state[outcome]] != group[state]:
                    kept[choice], dropped = False, True
    return dropped


@Kernel
def _count_steps(first_edge: Any, target: Any, order: Any, steps: Any) -> None:
    for state in order:
        for edge in range(first_edge[state], first_edge[state + 1]):
            onward = np.inf if target[edge] == state else steps[target[edge]]
            steps[state] = max(steps[state], 1.0 + onward)


@Kernel
def _reverse(first_outcome: Any, next_state: Any, first_entry: Any, entries: Any) -> None:
    """List the choices that may enter each state, by a counting sort."""
    for after in next_state:
        first_entry[after + 2] += 1
    for state in range(2, len(first_entry)):
        first_entry[state] += first_entry[state - 1]
    for choice in range(len(first_outcome) - 1):
        for outcome in range(first_outcome[choice], first_outcome[choice + 1]):
            entries[first_entry[next_state[outcome] + 1]] = choice
            first_entry[next_state[outcome] + 1] += 1


@Kernel
def _search_back(
    first_entry: Any, entries: Any, owner: Any, reaches: Any, queue: Any, policy: Any
) -> int:
    head = tail = 0
    for state in range(len(reaches)):
        if reaches[state]:
            queue[tail] = state
            tail += 1
    while head < tail < len(reaches):
        for entry in range(first_entry[queue[head]], first_entry[queue[head] + 1]):
            before = owner[entries[entry]]
            if not reaches[before]:
                reaches[before], policy[before], queue[tail] = True, entries[entry], before
                tail += 1
        head += 1
    return tail


@Kernel
def _tarjan(
    first_edge: Any,
    target: Any,
    component: Any,
    seen: Any,
    low: Any,
    edge: Any,
    path: Any,
    held: Any,
) -> None:
    """Tarjan's algorithm, with `path` for the call stack. `seen` counts from 1."""
    finished = len(seen) + 1  # as a `seen` number it is too high to lower any `low`
    clock = count = holding = 0
    for root in range(len(seen)):
        depth = 0 if seen[root] else 1
        path[0] = root
        while depth:
            state = path[depth - 1]
            if not seen[state]:
                clock += 1
                seen[state], low[state], edge[state] = clock, clock, first_edge[state]
                held[holding] = state
                holding += 1
            for position in range(edge[state], first_edge[state + 1]):
                after = target[position]
                if not seen[after]:
                    edge[state], path[depth] = position + 1, after
                    depth += 1
                    break
                low[state] = min(low[state], seen[after])
            else:
                depth -= 1
                if low[state] < seen[state]:
                    low[path[depth - 1]] = min(low[path[depth - 1]], low[state])
                    continue
                while seen[state] != finished:
                    holding -= 1
                    seen[held[holding]], component[held[holding]] = finished, count
                count += 1
