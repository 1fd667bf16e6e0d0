"""The best that can be done when the state is hidden, between two proved bounds.

The search is at its best with a discount and no step limit, where one set of alpha vectors serves
at every step. So that problem is solved first. If the real one differs, the plans that were found
are joined into loops and scored exactly, and a second search improves them for each step.
"""

import heapq
from collections.abc import Callable, Mapping
from functools import cached_property
from itertools import count
from math import inf
from time import monotonic
from typing import Any, NamedTuple

import numpy as np

from peaslab.agents.mdp.solution import as_discount, solve
from peaslab.agents.mdp.tuned.bellman import TOLERANCE
from peaslab.agents.mdp.tuned.process import Floats
from peaslab.agents.pomdp.controller import ControllerAgent
from peaslab.agents.pomdp.tuned.blocks import Block, BlockModel
from peaslab.agents.pomdp.tuned.bounds import informed_bound
from peaslab.agents.pomdp.tuned.plans import HOPELESS, Conditional, Plans, best_values
from peaslab.agents.pomdp.tuned.search import BeliefSearch
from peaslab.environments.derived.tables import Tables

PATIENCE = 0.97  # the discount of the first search, where the world's own will not do
FAINT = 0.01  # a step limit that comes after the discount has left this much is nearly none


class Promise(NamedTuple):
    """A search, the plan that follows each first percept, and a score that they are sure of."""

    low: float
    search: BeliefSearch
    firsts: list[int]


class BoundedSolution:
    """`low` <= the best expected score <= `high`, and an `agent` that scores at least `low`.

    It stops when the bounds meet, after `work`, of which two million is roughly a second, or at the
    `deadline` on the monotonic clock. With `opening=False`, the agent starts from the first
    states of the tables as its belief, with no percept.
    """

    __shared__ = True

    def __init__(
        self,
        tables: Tables,
        steps: int | None,
        work: float,
        deadline: float = inf,
        opening: bool = True,
    ) -> None:
        self.steps, self.discount = steps, as_discount(tables.world.discount)
        if steps is None and self.discount == 1:
            solve(tables)  # which names any loop that makes the score unbounded
        self.model = model = BlockModel(tables, opening)

        tail = 0.0 if steps is None else self.discount**steps
        suits = self.discount < 1 and tail < FAINT
        discount = self.discount if suits else min(self.discount, PATIENCE)
        share = 1 if suits else min(0.5, (100 if steps is None else steps + 1) / 100)
        self.endless = endless = endless_search(model, discount)
        now = monotonic()
        low, high, firsts = endless.run(share * work, now + share * (deadline - now))

        promises, self.high = [], inf
        if suits:  # what comes after the step limit is worth no more than this, and no less
            least, most = self._range_of_values() if tail else (0, 0)
            promises.append(Promise(low - tail * most, endless, firsts))
            self.high = high - tail * least
        if steps is not None or not suits:
            rest = max(0, work - endless.work) if monotonic() < deadline else 0
            search = self._real_search(min(rest, 50 * endless.work + 1e5))
            low, high, firsts = search.run(rest, deadline)
            promises.append(Promise(low, search, firsts))
            self.high = min(self.high, high)
        low, self.search, firsts = max(promises, key=lambda promise: promise.low)
        self.low = float(low) if low > -1e100 else -inf
        self.high = max(self.low, float(self.high) if self.high > -1e100 else -inf)
        self.agent = ControllerAgent(self.search.plans, firsts)

    @cached_property
    def seen(self) -> Callable[[Any, Any], Floats]:
        """A function from the steps left and some states to their values when they are seen."""
        return best_values(self.model.process.discounted(self.discount), self.steps)

    def choose(self, belief: Mapping[Any, float], left: int | None) -> tuple[Any, dict[Any, float]]:
        """A best action with `left` steps left, and a lower bound on each action's value."""
        values = self._q_values(self.search, belief, None if self.search.steps is None else left)
        top = max(values.values())
        best = [action for action, q in values.items() if q >= top - 1e-10 * (1 + abs(top))]
        if len(best) > 1:  # with a discount, the one that pays soonest is ahead
            best.sort(key=self._q_values(self.endless, belief, None).__getitem__, reverse=True)
        return best[0], values

    def seen_value(self, belief: Mapping[Any, float], left: int | None) -> float:
        """What a belief is worth to an agent that is shown the state from now on."""
        states = self.model.number[[self.model.tables.index[state] for state in belief]]
        return float(self.seen(left, states) @ list(belief.values()))

    def _q_values(self, search: BeliefSearch, belief: Any, left: int | None) -> dict[Any, float]:
        located = self.model.locate(belief)
        assert located
        block, vector = located
        actions = [self.model.tables.world.actions[i] for i in block.moves.actions]
        return dict(zip(actions, search.look(block, left, vector).q.tolist(), strict=True))

    def _real_search(self, work: float) -> BeliefSearch:
        def planes(block: Block, left: int | None) -> Floats:
            return np.maximum(self.seen(left, block.states[None]) + TOLERANCE, HOPELESS)

        plans, _ = looped(self.endless, 100 * work / min(self.steps or 300, 3000))
        vectors = plans.values(self.discount, self.steps)
        return BeliefSearch(plans, self.discount, self.steps, vectors, planes)

    def _range_of_values(self) -> tuple[float, float]:
        """With no step limit: what a blind plan is sure of in any state, and the most of all."""
        process = self.model.process.discounted(self.discount)
        blind = self.endless.first_vectors(Block(self.model, np.arange(process.size)), None)[1]
        seen = best_values(process, None)(None, slice(None))
        return min(0.0, blind.min(axis=1).max()), seen.max(initial=0) + TOLERANCE


def endless_search(model: BlockModel, discount: float) -> BeliefSearch:
    """A search with no step limit, from the blind plans below and the informed bound above."""
    seen = best_values(model.process.discounted(discount), None)(None, slice(None))
    q, plans = informed_bound(model, seen + TOLERANCE, discount), Plans(model)
    vectors = plans.values(discount, None)
    return BeliefSearch(plans, discount, None, vectors, lambda b, _: q[model.choices(b.states)])


def lasting_agent(tables: Tables, work: float, deadline: float) -> ControllerAgent:
    """A good agent for a world that never ends. It comes with no bounds."""
    search = endless_search(BlockModel(tables), PATIENCE)
    search.run(work, deadline)
    return ControllerAgent(*looped(search, search.work / 10 + 1000))


def looped(search: BeliefSearch, room: float) -> tuple[Plans, list[int]]:
    """A controller that acts as the search's alpha vectors do, for as long as an episode lasts.

    The search's own plans end in blind ones, which only a discount makes harmless. Here each goes
    on with the best plan at the next belief. Likely beliefs come first, until the controller has
    `room` transitions. After that, a belief takes the best of the plans that are already in.
    """
    old, new, order = search.plans, Plans(search.plans.model), count()
    numbers = {blind: blind for blind in range(old.random)}
    queue: list[tuple[float, int, int, Floats]] = []

    def plan_for(block: Block, belief: Floats) -> int:
        nonlocal room
        lower = search.layer(block, None).lower
        ranked = lower.plans.all[np.argsort(-(lower.vectors.all @ belief), kind="stable")].tolist()
        if ranked[0] not in numbers and room > 0:
            room -= block.size + block.moves.forward.nnz / len(block.moves.actions)
            numbers[ranked[0]] = new.add(old.made[ranked[0]])
            heapq.heappush(queue, (-belief.sum(), next(order), ranked[0], belief))
        return next((numbers[plan] for plan in ranked if plan in numbers), 0)

    firsts = [plan_for(block, belief) for _, block, belief in search.firsts]
    while queue:
        _, _, number, belief = heapq.heappop(queue)
        block, row, _ = old.made[number]
        moves = block.moves
        after = moves.forward @ (search.discount * belief + 1e-9 * belief.sum())  # for any percept
        following = [
            plan_for(moves.blocks[i], after[moves.first_slot[i] : moves.first_slot[i + 1]])
            for i in moves.branches[row]
        ]
        new.made[numbers[number]] = Conditional(block, row, np.array(following, np.int64))
    return new, firsts
