"""Best-first search that puts off its work: a child is neither made nor estimated until it is due.

A child waits in the frontier as (parent, action), under what the parent knows about it. For A* that
is a lower bound: the parent's f, plus the part of the action's cost that no landmark has counted.
Most children never come up. For greedy search it is the parent's estimate, and actions outside the
parent's relaxed plan are put further back.
"""

from peaslab.agents.search.planning.tuned.arrays import Nodes, PackedTask, Scratch
from peaslab.agents.search.planning.tuned.estimates import (
    UNREACHED,
    add_landmark,
    explore,
    inherit,
    relaxed_plan,
)
from peaslab.agents.search.planning.tuned.heaps import pop, push
from peaslab.agents.search.planning.tuned.states import apply, holds, slot_of, unpack
from peaslab.common.compiling import kernel
from peaslab.environments.adapters.pddl.relaxation import GOAL

NODES, IN_TABLE, EXPANDED = range(3)  # the places in `Nodes.counts`
PAUSED, NO_PLAN = -1, -2
SHIFT = 20  # a key is f and then h, and an item is a node and then an action, in one number each
LOW = (1 << SHIFT) - 1
ITSELF = LOW  # in place of an action: the node was put back, because its estimate rose
DETOUR = 8  # what greedy search adds to the estimate for an action outside the relaxed plan


def work_of(task: PackedTask, work: Scratch, nodes: Nodes, greedy: bool, turns: int) -> int:
    return 3 * turns * (len(task.needs.items) + len(task.gives.items) + 50)


@kernel(work=work_of, views=True, allocates=False)
def best_first(task: PackedTask, work: Scratch, nodes: Nodes, greedy: bool, turns: int) -> int:
    """Go on for at most `turns` nodes, or until room is short. Returns a goal's node, if any."""
    counts, frontier, first_rule = nodes.counts, nodes.frontier, task.first_rule
    actions, true, (first_need, needs) = len(first_rule) - 1, work.true, task.needs
    while counts[IN_TABLE] < counts[NODES]:  # the table is new, since the old one was too small
        nodes.table[slot_of(nodes, counts[IN_TABLE])] = counts[IN_TABLE] + 1
        counts[IN_TABLE] += 1

    while frontier.size[0]:
        if not turns or frontier.size[0] + actions >= len(frontier.keys):
            return PAUSED
        if room_for_landmarks(nodes, counts[NODES]) < 4 * actions + 8:
            return PAUSED
        key, item = pop(frontier)
        node, action = item >> SHIFT, item & LOW
        if action != ITSELF:
            node = new_node(task, work, nodes, node, action, greedy)
            if node < 0:
                continue
        turns -= 1
        unpack(task, work, nodes, node)
        if true[GOAL]:
            return node

        guess, cost = estimate(task, work, nodes, node, greedy, action != ITSELF), nodes.cost[node]
        if guess == UNREACHED:
            continue
        if not greedy and cost + guess > key >> SHIFT:
            push(frontier, key_of(cost, guess), node << SHIFT | ITSELF)
            continue
        counts[EXPANDED] += 1
        for action, rule in enumerate(first_rule[:actions]):
            if true[needs[first_need[rule]]] and holds(task, work, rule, 1):  # most fail at once
                if greedy:
                    key = guess if work.marked[rule] else guess + DETOUR
                else:
                    rest = guess - task.price[rule] + work.price[rule]
                    key = key_of(cost + task.price[rule], rest)
                push(frontier, key, node << SHIFT | action)
    return NO_PLAN


def key_of(cost: int, guess: int) -> int:
    return (cost + guess) << SHIFT | min(guess, LOW)


def new_node(
    task: PackedTask, work: Scratch, nodes: Nodes, parent: int, action: int, greedy: bool
) -> int:
    """Make a child, or return -1 if its state has been reached as cheaply before."""
    node, cost = nodes.counts[NODES], 0
    if node:  # the start is in place already
        rule = task.first_rule[action]
        if task.first_rule[action + 1] > rule + 1:
            unpack(task, work, nodes, parent)
        apply(task, work, nodes, parent, action, node)
        nodes.parent[node], nodes.rule[node] = parent, rule
        cost = 0 if greedy else nodes.cost[parent] + task.price[rule]
    slot = slot_of(nodes, node)
    if nodes.table[slot] and nodes.cost[nodes.table[slot] - 1] <= cost:
        return -1
    nodes.table[slot], nodes.cost[node] = node + 1, cost
    nodes.landmarks.starts[node + 1] = nodes.landmarks.starts[node]
    nodes.counts[NODES] = nodes.counts[IN_TABLE] = node + 1
    return node  # type: ignore[no-any-return]


def estimate(
    task: PackedTask, work: Scratch, nodes: Nodes, node: int, greedy: bool, new: bool
) -> int:
    """LM-cut, or else FF. It leaves the uncounted costs, or else the relaxed plan, in `work`."""
    guess = inherit(task, work, nodes, 0 if greedy else node)
    while new and room_for_landmarks(nodes, node + 1) >= len(task.first_rule) + 2:
        rest = explore(task, work, greedy)
        if rest == UNREACHED:
            return UNREACHED
        if greedy:
            return relaxed_plan(task, work)
        if rest == 0:
            break
        guess += add_landmark(task, work, nodes, node)
    return guess


def room_for_landmarks(nodes: Nodes, count: int) -> int:
    return len(nodes.landmarks.items) - nodes.landmarks.starts[count]  # type: ignore[no-any-return]
