"""A world's tables and percepts, cut into *blocks* so that beliefs are short vectors.

An agent usually knows part of the state: a rover knows where it is, though not which rocks are
good. A block is a set of states that holds all that the agent may think possible at some moment.
Beliefs and values then need one number for each state of a block, not for each state of the world.
"""

from collections.abc import Mapping
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from peaslab.agents.mdp.tuned.process import Floats, Process, offsets
from peaslab.common import BudgetError, WorldError, brief
from peaslab.common.plain import hashable
from peaslab.environments.core.contract import sensor
from peaslab.environments.core.worlds import name_of
from peaslab.environments.derived.tables import Tables, as_floats
from peaslab.probability.distributions import outcomes

Ints = NDArray[np.int64]
MAX_EDGES = 20_000_000
SHARE = 4  # a percept gets a block of its own if it leaves under 1 in this many states possible


class Edges(NamedTuple):
    """Each way in which a step can go on: by a choice, with a percept, to a live state."""

    choice: Ints
    percept: Ints
    state: Ints
    probability: Floats

    def take(self, which: Any) -> "Edges":
        return Edges._make(column[which] for column in self)


class Block:
    """Some states, in order. They all allow the same actions."""

    def __init__(self, model: "BlockModel", states: Ints) -> None:
        self.model, self.states, self.size = model, states, len(states)

    @cached_property
    def moves(self) -> "Moves":
        return Moves(self)


class Moves:
    """All that can follow a block. A *branch* is an action and a percept, and leads to a block.

    `forward @ belief` gives the next beliefs of all the branches, end to end. Each is left scaled
    by the chance of its percept. Branches into one block lie together, as one of the `groups`.
    """

    def __init__(self, block: Block) -> None:
        from scipy.sparse import csr_array

        model = block.model
        choices = model.choices(block.states)
        self.actions = model.action[choices[:, 0]]  # as positions in world.actions
        self.choices, self.reward = choices, model.process.reward[choices]
        numbers, owner = spans(model.first_edge, choices.ravel())
        edges = model.edges.take(numbers)
        row, column = np.divmod(owner, block.size)

        kinds, first, kind = np.unique(
            row * len(model.percepts) + edges.percept, return_index=True, return_inverse=True
        )
        blocks = list(map(model.block, edges.state[first].tolist(), edges.percept[first].tolist()))
        place = {after: number for number, after in enumerate(dict.fromkeys(blocks))}
        order = np.argsort([place[after] for after in blocks], kind="stable")
        self.blocks = [blocks[i] for i in order]
        self.row, self.percept = np.divmod(kinds[order], len(model.percepts))  # of each branch
        self.first_slot = np.cumsum([0] + [after.size for after in self.blocks])

        branch, slot = np.argsort(order)[kind], np.empty(len(kind), np.int64)
        self.groups: list[tuple[Block, slice, slice]] = []
        for after in place:
            begin = self.groups[-1][1].stop if self.groups else 0
            end = begin + self.blocks.count(after)
            self.groups.append((after, slice(begin, end), slice(*self.first_slot[[begin, end]])))
            inside = (begin <= branch) & (branch < end)
            slot[inside] = np.searchsorted(after.states, edges.state[inside])
        places = self.first_slot[branch] + slot, column
        self.forward = csr_array((edges.probability, places), (self.first_slot[-1], block.size))
        self.backward = self.forward.T
        self.branches = [np.flatnonzero(self.row == i) for i in range(len(self.actions))]


class BlockModel:
    """`firsts` has each (percept, block, belief times its chance) that an episode may begin with.

    With `opening=False` the episode begins with no percept, as when a belief is given.
    """

    __shared__ = True

    def __init__(self, tables: Tables, opening: bool = True) -> None:
        self.tables, self.percepts = tables, dict[Any, int]()
        # States with the very same future become one. `number` has each state's new number.
        self.kept, self.number = np.unique(_stand_ins(tables), return_inverse=True)
        choices = spans(tables.first_choice, self.kept)[0]
        outcome = spans(tables.first_outcome, choices)[0]
        self.action = tables.action[choices]
        self.process = Process(
            offsets(np.diff(tables.first_choice)[self.kept]),
            offsets(np.diff(tables.first_outcome)[choices]),
            self.number[tables.next_state[outcome]].astype(np.uint32),
            tables.probability[outcome],
            Process.of(tables).reward[choices],
            1.0,
        )
        self.edges = edges = self._list_edges(choices, opening)
        count = len(choices)
        self.first_edge = np.searchsorted(edges.choice, np.arange(count + 1))
        self.part = self._seen_parts()
        self._blocks: dict[Any, Block] = {}

        # The states that can give each percept, and those of each part, for `block` to cut from.
        size, parts = len(self.kept), self.part[edges.state]
        self._members = _sets(parts, edges.state, size)
        self._sources = _sets(parts * len(self.percepts) + edges.percept, edges.state, size)

        self.firsts: list[tuple[int, Block, Floats]] = []
        starts = edges.take(slice(self.first_edge[-1], None))
        for percept, numbers in _sets(starts.percept, np.arange(len(starts.state)), None).items():
            some = starts.take(numbers)
            block = self.block(some.state[0], percept)
            places = np.searchsorted(block.states, some.state)
            self.firsts.append((percept, block, totals(places, some.probability, block.size)))

    def block(self, state: int, percept: int | None = None) -> Block:
        """The block of an agent that may be in `state`, and has just had a percept."""
        part = int(self.part[state])
        states = self._members[part]
        if percept is not None:
            sources = self._sources[part * len(self.percepts) + percept]
            states = sources if SHARE * len(sources) < len(states) else states
        return self._blocks.setdefault(states.tobytes(), Block(self, states))

    def locate(self, belief: Mapping[Any, float]) -> tuple[Block, Floats] | None:
        """A belief as a vector in its block, or None if the agent cannot come to it."""
        listed = [self.tables.index.get(state, -1) for state in belief]
        states = self.number[listed]
        parts = self.part[states]
        if -1 in listed or (parts != parts[0]).any() or parts[0] not in self._members:
            return None
        block = self.block(states[0])
        places = np.searchsorted(block.states, states)
        return block, totals(places, list(belief.values()), block.size)

    def choices(self, states: Ints) -> Ints:
        """A row for each action that the states allow, with its choice in each of them."""
        tables = self.tables
        numbers, owner = spans(self.process.first_choice, states)
        allowed = np.zeros((len(tables.world.actions), len(states)), np.int64) - 1
        allowed[self.action[numbers], owner] = numbers
        if len(odd := np.flatnonzero(((allowed < 0) != (allowed[:, :1] < 0)).any(axis=0))):
            one, other = (brief(tables.states[self.kept[states[i]]]) for i in (0, odd[0]))
            raise WorldError(
                f"{name_of(tables.world)}.legal differs between {one} and {other}, which the "
                "percepts do not tell apart; allow the same actions in both."
            )
        return allowed[allowed[:, 0] >= 0]

    def _list_edges(self, choices: Ints, opening: bool) -> Edges:
        """The edges in order of choice. The start counts as one more choice, after the last."""
        from scipy.sparse import csr_array

        tables, world = self.tables, self.tables.world
        position = {action: number for number, action in enumerate((*world.actions, None))}
        sense, live, width = sensor(world), np.diff(tables.first_choice) > 0, len(position)
        rows, columns, chances = [], [], []
        for state, action in tables.arrivals():
            if live[number := tables.index[state]]:
                for percept, chance in outcomes(sense(state, action)):
                    rows.append(number * width + position[action])
                    columns.append(self.percepts.setdefault(hashable(percept), len(self.percepts)))
                    chances.append(chance)
        floats = np.asarray(as_floats(chances, f"{name_of(world)}.percept"))
        senses = csr_array((floats, (rows, columns)), (len(live) * width, len(self.percepts) + 1))

        outcome, owner = spans(tables.first_outcome, choices)
        choice = np.r_[owner, np.full(len(tables.start), len(choices))]
        state = np.r_[tables.next_state[outcome], tables.start].astype(np.int64)
        probability = np.r_[tables.probability[outcome], tables.start_probability]
        action = np.r_[self.action, width - 1][choice] if world.percept_takes_action else width - 1
        arrival = state * width + action
        if np.diff(senses.indptr)[arrival].sum() > MAX_EDGES:
            raise BudgetError("Listing the percepts", MAX_EDGES, "outcomes", "max_transitions")
        entry, step = spans(senses.indptr, arrival)
        percept = senses.indices[entry].astype(np.int64)
        if not opening:
            nothing = self.percepts[object()] = len(self.percepts)
            percept[choice[step] == len(choices)] = nothing
        chance = probability[step] * senses.data[entry]
        return Edges(choice[step], percept, self.number[state[step]], chance)

    def _seen_parts(self) -> Ints:
        """Number the states so that the agent always knows the number: the part that it sees.

        Two states go together if one action and percept can lead to both from states that do.
        """
        from scipy.sparse import coo_array
        from scipy.sparse.csgraph import connected_components

        edges, size = self.edges, len(self.kept) + 1  # the last stands for the start
        source = np.r_[self.process.owner, size - 1][edges.choice]
        kind = (
            np.r_[self.action, 0].astype(np.int64)[edges.choice] * len(self.percepts)
            + edges.percept
        )
        kinds = len(self.tables.world.actions) * len(self.percepts)
        part, grown = np.arange(size), np.ones(size, bool)
        while len(new := np.flatnonzero(grown[source])):
            keys, reached = part[source[new]] * kinds + kind[new], part[edges.state[new]]
            _, first, same = np.unique(keys, return_index=True, return_inverse=True)
            links = coo_array(
                (np.ones(len(new), bool), (reached, reached[first][same])), (size, size)
            )
            joined = connected_components(links, directed=False)[1].astype(np.int64)[part]
            part, grown = joined, np.bincount(joined)[joined] > np.bincount(part)[part]
        return part


def totals(places: Any, amounts: Any, size: int) -> Floats:
    """The sum of the amounts at each of so many places."""
    return np.asarray(np.bincount(places, amounts, size), float)


def spans(first: Any, owners: Any) -> tuple[Ints, Ints]:
    """All the numbers from `first[i]` up to `first[i + 1]` for each owner i, and whose each is.

    >>> spans(np.array([0, 2, 2, 5]), np.array([2, 0]))
    (array([2, 3, 4, 0, 1]), array([0, 0, 0, 1, 1]))
    """
    begins = first[owners].astype(np.int64)
    counts = first[owners + 1] - begins
    whose = np.repeat(np.arange(len(owners)), counts.astype(np.intp))
    return np.arange(len(whose)) + (begins - np.cumsum(counts) + counts)[whose], whose


def _sets(keys: Ints, values: Ints, limit: int | None) -> dict[int, Ints]:
    """The different values, all below `limit`, that go with each key."""
    limit = limit or len(values) + 1
    keys, values = np.divmod(np.unique(keys * limit + values), limit)
    distinct, first = np.unique(keys, return_index=True)
    return dict(zip(distinct.tolist(), np.split(values, first)[1:], strict=True))


def _stand_ins(tables: Tables) -> Ints:
    """For each state, the first with the very same future. They differ only in what they show."""
    choices, ends = tables.first_choice.tolist(), tables.first_outcome[tables.first_choice].tolist()
    by_choice = tables.action, np.diff(tables.first_outcome)
    by_outcome = tables.next_state, tables.probability, tables.reward
    first: dict[bytes, int] = {}
    found = []
    for state in range(len(tables.states)):
        rows = [column[choices[state] : choices[state + 1]] for column in by_choice]
        rows += [column[ends[state] : ends[state + 1]] for column in by_outcome]
        found.append(first.setdefault(b"%d:" % len(rows[0]) + b"".join(rows), state))  # type: ignore[arg-type]
    return np.array(found)
