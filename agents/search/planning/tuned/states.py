"""States as rows of bits: testing conditions, applying an action, and finding a state again."""

from peaslab.agents.search.planning.tuned.arrays import BITS, Nodes, PackedTask, Scratch
from peaslab.environments.adapters.pddl.relaxation import TRUE

PRIME = 4_294_967_291  # the last below 2**32, so no product overflows and Python agrees with numba


def unpack(task: PackedTask, work: Scratch, nodes: Nodes, node: int) -> None:
    """Set `work.true` to all that holds in a node's state, with disjunctions and the goal."""
    true, literals, states, row = work.true, task.literals, nodes.states, node * nodes.words
    for fact in range(len(true)):
        true[fact] = 0
    true[TRUE] = 1
    for bit in range(len(literals) // 2):
        true[literals[2 * bit + (states[row + bit // BITS] >> bit % BITS & 1)]] = 1
    for rule in range(task.first_rule[0]):
        if holds(task, work, rule, 0):
            true[task.gives.items[task.gives.starts[rule]]] = 1


def holds(task: PackedTask, work: Scratch, rule: int, skip: int) -> bool:
    """Whether all that a rule needs is true, after the first `skip`."""
    starts, needs = task.needs
    for fact in needs[starts[rule] + skip : starts[rule + 1]]:  # noqa: SIM110 (numba needs a loop)
        if not work.true[fact]:
            return False
    return True


def apply(
    task: PackedTask, work: Scratch, nodes: Nodes, parent: int, action: int, node: int
) -> None:
    """Write a node's state. If the action has conditional effects, `work` must be the parent's."""
    states, row = nodes.states, node * nodes.words
    for word in range(nodes.words):
        states[row + word] = states[parent * nodes.words + word]
    first, end = task.first_rule[action], task.first_rule[action + 1]
    for value in range(2):  # deletes come first, so that adds win
        starts, bits = task.adds if value else task.deletes
        for rule in range(first, end):
            if rule == first or holds(task, work, rule, 1):  # skipping "this action was done"
                for i in range(starts[rule], starts[rule + 1]):
                    word, mask = row + bits[i] // BITS, 1 << bits[i] % BITS
                    states[word] = states[word] | mask if value else states[word] & ~mask


def slot_of(nodes: Nodes, node: int) -> int:
    """The place in the hash table that has this node's state, or is free for it."""
    states, words, mask, slot = nodes.states, nodes.words, len(nodes.table) - 1, 0
    for word in range(words):
        slot = (slot ^ states[node * words + word]) * 1_812_433_253 % PRIME
    while nodes.table[slot & mask]:
        other, word = nodes.table[slot & mask] - 1, 0
        while word < words and states[other * words + word] == states[node * words + word]:
            word += 1
        if word == words:
            break
        slot += 1
    return slot & mask
