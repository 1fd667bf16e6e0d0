"""A task and a search as flat arrays. A list of lists is its `items`, and where each list `starts`.

They are the standard library's arrays, which are quick in plain Python too, and can grow.
"""

from array import array
from collections.abc import Iterable, Sequence
from itertools import accumulate, chain
from typing import Any, NamedTuple

from peaslab.environments.adapters.pddl.relaxation import TRUE, Relaxation
from peaslab.environments.adapters.pddl.task import PlanningTask

Ints = Any  # an array of whole numbers
BITS = 32  # the facts in each word of a state


class Lists(NamedTuple):
    starts: Ints
    items: Ints


class PackedTask(NamedTuple):
    """The relaxation's rules, and with them what each rule really adds and deletes."""

    needs: Lists  # by rule
    gives: Lists
    adds: Lists  # the bits of a state
    deletes: Lists
    needed_by: Lists  # by fact
    given_by: Lists
    literals: Ints  # two for each bit: the fact that holds if it is 0, and if 1; TRUE if none
    first_rule: Ints  # by action
    need_count: Ints  # by rule
    price: Ints


class Heap(NamedTuple):
    size: Ints  # one number
    keys: Ints
    items: Ints


class Scratch(NamedTuple):
    """What is worked out for one state, and then overwritten."""

    true: Ints  # by fact
    cost: Ints
    achiever: Ints
    in_zone: Ints
    stack: Ints
    frontier: Heap
    unmet: Ints  # by rule
    price: Ints
    marked: Ints


class Nodes(NamedTuple):
    """The search so far. Node 0 is the start. A cheaper path to a state makes a new node."""

    counts: Ints  # of nodes, of those in `table`, and of expansions
    states: Ints  # `words` for each node
    parent: Ints
    rule: Ints  # the action that led here, as the number of its first rule
    cost: Ints
    landmarks: Lists  # those first found at each node: a cost, a size, and that many rules
    table: Ints  # a hash table from a state to its newest node, plus 1
    frontier: Heap
    words: int


def small(values: Iterable[int]) -> Ints:
    return array("I", values)  # unsigned, so that compiled code need not test for negative indexes


def zeros(count: int, code: str = "I") -> Ints:
    return array(code, [0]) * count


def lists(rows: Sequence[Sequence[int]]) -> Lists:
    return Lists(small(accumulate(map(len, rows), initial=0)), small(chain.from_iterable(rows)))


def heap(room: int) -> Heap:
    return Heap(zeros(1), zeros(room, "q"), zeros(room, "q"))


def pack(task: PlanningTask, prices: Sequence[int]) -> tuple[PackedTask, dict[str, int]]:
    """The arrays, and the bit of each fact. A fact that nothing tests is left out of the states."""
    relaxed = Relaxation(task)
    rules, first = relaxed.rules, relaxed.first_rule
    bits = {fact: bit for bit, fact in enumerate(dict.fromkeys(f for f, _ in relaxed.literals))}
    effects = [effect for action in task.actions for _, effect in action.effect.parts()]
    price = zeros(len(rules), "q")
    for rule, amount in zip(first, prices, strict=False):
        price[rule] = amount

    def changes(sets: Iterable[frozenset[str]]) -> Lists:
        return lists([[]] * first[0] + [[bits[f] for f in facts if f in bits] for facts in sets])

    packed = PackedTask(
        needs=lists([rule.needs for rule in rules]),
        gives=lists([rule.gives for rule in rules]),
        adds=changes(effect.adds for effect in effects),
        deletes=changes(effect.deletes for effect in effects),
        needed_by=lists(relaxed.needed_by),
        given_by=lists(relaxed.given_by),
        literals=small(relaxed.literals.get((f, s), TRUE) for f in bits for s in (False, True)),
        first_rule=small(first),
        need_count=small(len(rule.needs) for rule in rules),
        price=price,
    )
    return packed, bits


def scratch_for(task: PackedTask) -> Scratch:
    facts, rules = len(task.needed_by.starts) - 1, len(task.price)
    return Scratch(
        true=zeros(facts, "B"),
        cost=zeros(facts, "q"),
        achiever=zeros(facts),
        in_zone=zeros(facts, "B"),
        stack=zeros(facts),
        frontier=heap(len(task.gives.items)),
        unmet=zeros(rules),
        price=zeros(rules, "q"),
        marked=zeros(rules, "B"),
    )


def first_nodes(true_bits: Iterable[int], bits: int) -> Nodes:
    """A search in which nothing is done yet, but the start is in the place of node 0."""
    words = bits // BITS + 1
    states = zeros(words)
    for bit in true_bits:
        states[bit // BITS] |= 1 << bit % BITS
    frontier, landmarks = heap(1), Lists(zeros(1), zeros(1))
    frontier.size[0] = 1
    columns = zeros(1), zeros(1), zeros(1, "q")
    return Nodes(zeros(3, "q"), states, *columns, landmarks, zeros(1), frontier, words)
