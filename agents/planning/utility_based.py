"""The utility-based agent: takes the action with the highest expected utility."""

from bisect import bisect_right
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache, partial
from typing import TYPE_CHECKING, Any, NamedTuple

from peaslab.agents.planning.lookahead import (
    Neighbourhood,
    best,
    coarse,
    coarse_forecast,
    expectimax,
)
from peaslab.agents.planning.planner import PlanningAgent
from peaslab.common import BudgetError, NotExactError
from peaslab.common.checks import require_counts
from peaslab.environments.core.contract import Environment, as_reward, defines
from peaslab.environments.core.peas import PEAS
from peaslab.environments.derived.beliefs import BeliefWorld, Tracker
from peaslab.probability.beliefs import Belief
from peaslab.probability.distributions import Distribution

if TYPE_CHECKING:
    from peaslab.agents.mdp import Solution
    from peaslab.environments.derived.tables import Tables

MAX_STATES = 300_000  # a larger world is not listed, and the agent looks ahead instead
BELIEF_WORK = 150_000  # the outcomes weighed, beyond the world's own, before beliefs are "too many"
DEPTH = 3


class Outlook(NamedTuple):
    """The agent's memory. `root` is the belief that it planned from, or None for the start."""

    belief: Belief
    steps_left: int | None
    root: Belief | None = None


@dataclass(frozen=True)
class Utilities:
    """The reason for a choice: `values` holds each action's expected utility."""

    method: str
    compute: Callable[[], dict[Any, float]] = field(repr=False, compare=False)
    expanded: int = 0
    exact: bool = False  # solved, rather than estimated by looking ahead

    @cached_property
    def values(self) -> dict[Any, float]:
        return self.compute()

    def __str__(self) -> str:
        ranked = sorted(self.values.items(), key=lambda pair: -round(pair[1], 9))
        shown = ", ".join(f"{action} {value + 0.0:.6g}" for action, value in ranked[:6])
        return f"expected utility: {shown}{', …' if len(ranked) > 6 else ''} ({self.method})"


class UtilityBasedAgent(PlanningAgent):
    """Maximises the expected sum of utility over the steps left, in any world, from its rules.

    `utility` is a function of the next state, or of (state, action, next_state), and by default is
    the world's reward. The agent solves the world whole if it can list the states, or where they
    are hidden its beliefs. Otherwise, or if `depth` is given, it looks ahead.
    """

    def __init__(
        self,
        utility: Callable[..., float] | None = None,
        *,
        depth: int | None = None,
        max_states: int = MAX_STATES,
        peas: PEAS | None = None,
    ) -> None:
        super().__init__()
        require_counts(max_states=max_states, depth=DEPTH if depth is None else depth)
        self.utility = utility and as_reward(utility)
        self.depth, self.max_states, self.peas = depth, max_states, peas

    def remember(self, memory: Outlook | None, last_action: Any, percept: Any) -> Outlook:
        belief = self.believe(memory, last_action, percept)
        left = self.steps if memory is None else memory.steps_left and memory.steps_left - 1
        root = memory.root if memory else None
        return Outlook(belief, left, root if self._planner(root).covers(belief, left) else belief)

    def decide(self, memory: Outlook, legal: Sequence[Any]) -> tuple[Any, Utilities]:
        return self._planner(memory.root).choose(memory.belief, memory.steps_left, legal)

    def _planner(self, root: Belief | None) -> "_Planner":
        planners: dict[Belief | None, _Planner] = self._saved.setdefault("planners", {})
        if root not in planners:
            if len(planners) > 20:
                del planners[next(reversed(planners))]
            world = self.world.with_performance(self.utility) if self.utility else self.world
            guided = self.utility is None and defines(world, "heuristic")
            planners[root] = _Planner(world, root, self.steps, self.depth, self.max_states, guided)
        return planners[root]


class _Planner:
    """The best way of choosing that a world allows, with whatever it has worked out so far."""

    def __init__(
        self,
        world: Environment,
        root: Belief | None,
        steps: int | None,
        depth: int | None,
        max_states: int,
        guided: bool,
    ) -> None:
        from peaslab.agents.mdp import solve
        from peaslab.environments.derived.tables import observable

        self.world, self.tracker, self.depth, self.guided = world, Tracker(world), depth, guided
        self.solution: Solution | None = None  # over the states, or if `hidden` over the beliefs
        self.revealed: Solution | None = None  # over the states, as an estimate for beliefs
        self.hidden = False
        self.forecast = lru_cache(maxsize=5000)(partial(coarse_forecast, self.tracker))
        self.cheapest = lru_cache(maxsize=5000)(self._cheapest)
        self.look = lru_cache(maxsize=5000)(self._look)

        start = root and Distribution(tuple(root.items()))
        horizon = max(steps, 1) if steps is not None else None  # nothing beyond it matters
        tables = None if depth else _try_tabulate(world, start, horizon, max_states)
        if tables is None:
            return
        self.hidden = not observable(tables)
        if not self.hidden:
            self.solution = solve(tables, steps)
            return
        beliefs = BeliefWorld(world, BELIEF_WORK + 3 * len(tables.next_state))
        listed = None if root and root.salt else _try_tabulate(beliefs, root, horizon, max_states)
        if listed:
            self.solution = solve(listed, steps)
            return
        if tables.depth is not None:
            tables = _try_tabulate(world, start, None, max_states)
        if tables:
            # A chance of stopping stands in for the step limit, so one plan serves throughout.
            discount = world.discount * (1 - 1 / (steps + 1) if steps else 1)
            self.revealed = solve(tables, discount=discount)

    def covers(self, belief: Belief, left: int | None) -> bool:
        """Whether all that can follow this belief in the steps left has been worked out."""
        if self.solution is None:
            return self.revealed is None or next(iter(belief)) in self.revealed
        tables = self.solution.tables
        number = tables.index.get(belief if self.hidden else next(iter(belief)))
        if number is None or tables.depth is None:
            return number is not None
        return bisect_right(self._levels, number) + (left or 1) <= tables.depth

    @cached_property
    def _levels(self) -> list[int]:
        """How many of the listed states lie within 0, 1, 2... steps of the first ones."""
        assert self.solution is not None
        tables = self.solution.tables
        ends, done = [int(tables.start.max()) + 1], 0
        while ends[-1] < len(tables.states):
            first, last = tables.first_outcome[tables.first_choice[[done, ends[-1]]]]
            done = ends[-1]
            ends.append(int(tables.next_state[first:last].max()) + 1)
        return ends

    def choose(
        self, belief: Belief, left: int | None, legal: Sequence[Any]
    ) -> tuple[Any, Utilities]:
        if self.solution is not None:
            here = belief if self.hidden else next(iter(belief))
            method = f"solved over {'beliefs' if self.hidden else 'states'}"
            reason = Utilities(method, partial(self.solution.q_values, here, left), exact=True)
            action = self.cheapest(belief, self.solution.action(here, left))
            return (action if action in legal else best(reason.values, legal)), reason
        near_end = left is not None and left <= (self.depth or DEPTH)
        reason = self.look(belief if self.depth else coarse(belief), left if near_end else None)
        return best(reason.values, legal), reason

    def _cheapest(self, belief: Belief, action: Any) -> Any:
        """If the action changes nothing, the least effort with the same reward: NoOp, not Suck."""
        world = self.world

        def idles(other: Any) -> bool:
            return all(
                world.transition(s, other) == s
                and world.reward(s, other, s) == world.reward(s, action, s)
                for s in belief
            )

        if not (defines(world, "cost") and idles(action)):
            return action
        state = next(iter(belief))
        return min(filter(idles, world.legal(state)), key=lambda a: world.cost(state, a, state))

    def _look(self, belief: Belief, left: int | None) -> Utilities:
        from peaslab.agents.mdp import solve

        if left is None and (revealed := self.revealed) is not None:
            near = Neighbourhood(
                self.world, self.forecast, belief.thinned(300), self._estimate, revealed.discount
            )
            values = solve(near).q_values(near.centre)
            return Utilities(
                f"looking over {len(near.inside)} near beliefs", values.copy, len(near.inside)
            )
        depth = left or self.depth or DEPTH
        estimate = self._estimate if left is None else lambda state: 0.0
        few = belief if self.depth else belief.thinned(10)
        values, expanded = expectimax(self.tracker, few, depth, estimate)
        return Utilities(f"looking {depth} ahead", values.copy, expanded)

    def _estimate(self, state: Any) -> float:
        """What a state is worth beyond the horizon."""
        if self.revealed is not None:
            return self._revealed_values.get(state, 0.0)
        return -self.world.heuristic(state) if self.guided else 0.0

    @cached_property
    def _revealed_values(self) -> dict[Any, float]:
        assert self.revealed is not None
        return dict(zip(self.revealed.tables.states, self.revealed.values.tolist(), strict=True))


def _try_tabulate(
    world: Environment, start: Any, depth: int | None, max_states: int
) -> "Tables | None":
    from peaslab.environments.derived.tables import tabulate

    try:
        return tabulate(world, start=start, depth=depth, max_states=max_states)
    except (BudgetError, NotExactError):
        return None
