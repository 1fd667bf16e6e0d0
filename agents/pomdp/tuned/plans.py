"""Conditional plans: do this action, and for each percept go on with that plan.

Every alpha vector is the value of one such plan, so the plans are the proof of the lower bound.
Together they are a finite-state controller, which an agent can follow without tracking a belief.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from peaslab.agents.mdp.tuned.bellman import TOLERANCE, sweep_and_solve
from peaslab.agents.mdp.tuned.endless import Endless, Loop
from peaslab.agents.mdp.tuned.horizon import Horizon
from peaslab.agents.mdp.tuned.process import Floats, Process, offsets
from peaslab.agents.pomdp.tuned.blocks import Block, BlockModel, Ints, spans, totals

HOPELESS = -1e200  # stands for minus infinity, which would give NaN when multiplied by 0
Vectors = Callable[[Block, int | None], tuple[list[int], Floats]]


class Conditional(NamedTuple):
    block: Block
    row: int  # the action, as a row of the block's moves
    following: Ints  # the next plan, for each branch of that action


class Piece(NamedTuple):
    """Some states of a Markov chain. Any chance that their outcomes lack ends the episode."""

    reward: Floats
    source: Ints  # of each outcome, counted from the first of these states
    target: Ints
    probability: Floats


class Plans:
    """Numbered plans. The first are *blind*: number a takes action a for ever, or where that is
    not legal the first that is. The one after those acts at random.
    """

    __shared__ = True

    def __init__(self, model: BlockModel) -> None:
        self.model, self.random = model, len(model.tables.world.actions)
        self.made: dict[int, Conditional] = {}
        self.replaced: dict[int, int] = {}  # by a plan that is at least as good in every state
        self.count = self.random + 1

    def add(self, plan: Conditional) -> int:
        self.made[self.count], self.count = plan, self.count + 1
        return self.count - 1

    def current(self, number: int) -> int:
        """The plan that has taken this one's place, if any has."""
        passed = []
        while number in self.replaced:
            passed.append(number)
            number = self.replaced[number]
        self.replaced.update(dict.fromkeys(passed, number))
        return number

    def following(self, number: int) -> list[int]:
        made = self.made.get(number)
        return [] if made is None else list(map(self.current, made.following.tolist()))

    def after(self, number: int, percept: int) -> int | None:
        """The plan that follows a percept, or None if that percept cannot come."""
        if number not in self.made:
            return number
        block, row, following = self.made[number]
        branches = block.moves.branches[row]
        return next(iter(following[block.moves.percept[branches] == percept].tolist()), None)

    def values(self, discount: float, steps: int | None) -> Vectors:
        """A function from a block and the steps left to its plans, and the exact value of each.

        The plans and the world make a Markov chain, with a state for each plan in each state.
        """
        # Only with no other end to a score does it help to act at random, which gets anywhere.
        blind = list(range(self.random + (discount == 1 and steps is None)))
        sizes = [self.model.process.size] * len(blind) + [p.block.size for p in self.made.values()]
        first = dict(zip([*blind, *self.made], np.cumsum([0, *sizes]).tolist(), strict=False))
        pieces = [self._blind_piece(number, first[number]) for number in blind]
        pieces += [self._piece(number, first) for number in self.made]
        value_of = _chain_values(_joined(pieces, discount), steps)
        by_block: dict[Block, list[int]] = {}
        for number, plan in self.made.items():
            by_block.setdefault(plan.block, []).append(number)

        def in_block(block: Block, left: int | None) -> tuple[list[int], Floats]:
            own = by_block.get(block, [])
            places = [first[number] + block.states for number in blind]
            places += [first[number] + np.arange(block.size) for number in own]
            return blind + own, np.maximum(value_of(left, np.array(places)) - TOLERANCE, HOPELESS)

        return in_block

    def _blind_piece(self, number: int, first: int) -> Piece:
        process, actions = self.model.process, self.model.action
        if number == self.random:
            share = 1 / np.diff(process.first_choice)[process.owner]
        else:
            share = np.zeros(len(actions))
            share[process.best(np.where(actions == number, 1.0, -actions))[1][process.live]] = 1
        chosen = np.flatnonzero(share)
        outcomes, whose = spans(process.first_outcome, chosen)
        return Piece(
            totals(process.owner, share * process.reward, process.size),
            process.owner[chosen][whose].astype(np.int64),
            process.next_state[outcomes].astype(np.int64) + first,
            share[chosen][whose] * process.probability[outcomes],
        )

    def _piece(self, number: int, first: dict[int, int]) -> Piece:
        block, row, _ = self.made[number]
        moves = block.moves
        branches = moves.branches[row]
        places = [np.zeros(0, np.int64)]  # in the chain, of each slot of these branches
        for branch, after in zip(branches.tolist(), self.following(number), strict=True):
            ahead = moves.blocks[branch]
            places.append(
                first[after] + (np.arange(ahead.size) if after in self.made else ahead.states)
            )
        forward = moves.forward
        entries, slot = spans(forward.indptr, spans(moves.first_slot, branches)[0])
        targets = np.concatenate(places)[slot]
        return Piece(moves.reward[row], forward.indices[entries], targets, forward.data[entries])


def best_values(process: Process, steps: int | None) -> Callable[[Any, Any], Floats]:
    """A function from the steps left and some states to their best values."""
    if steps is not None:
        return Horizon(process, steps, TOLERANCE).values
    values = Endless(process, sweep_and_solve, TOLERANCE).answer.values
    return lambda left, states: values[states]


def _chain_values(chain: Process, steps: int | None) -> Callable[[Any, Any], Floats]:
    try:
        return best_values(chain, steps)
    except Loop as loop:  # a score that swings for ever promises nothing, so make that loop cost
        return _chain_values(chain.paying(np.where(loop.choices, -1.0, chain.reward)), steps)


def _joined(pieces: list[Piece], discount: float) -> Process:
    """The pieces as one chain, with one more state in which every episode ends."""
    from scipy.sparse import csr_array

    firsts = np.cumsum([0] + [len(piece.reward) for piece in pieces])
    end = firsts[-1]
    source = np.concatenate([p.source + first for p, first in zip(pieces, firsts, strict=False)])
    reward, _, target, probability = map(np.concatenate, zip(*pieces, strict=True))
    missing = 1 - np.bincount(source, probability, end)
    ending = np.flatnonzero(missing > 1e-12)
    places = np.r_[source, ending], np.r_[target, np.full(len(ending), end)]
    matrix = csr_array((np.r_[probability, missing[ending]], places), (end, end + 1))
    shape = matrix.indptr.astype(np.uint32), matrix.indices.astype(np.uint32)
    return Process(offsets(np.r_[np.ones(end, int), 0]), *shape, matrix.data, reward, discount)
