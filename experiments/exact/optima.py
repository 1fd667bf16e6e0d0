"""The best score that a world allows, an agent that gets it, and how far another falls short."""

import copy
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from math import inf
from time import monotonic
from typing import Any, NamedTuple

import numpy as np

from peaslab.agents.isolation.purity import steady_tables
from peaslab.agents.isolation.steadiness import reads_rules
from peaslab.agents.mdp import RewardLoopError, Solution, solve
from peaslab.agents.mdp.average import AverageSolution, require_no_limit
from peaslab.agents.mdp.tuned.bellman import TOLERANCE
from peaslab.agents.planning.rewards import LearnsFromRewards
from peaslab.agents.planning.solvers.choosing import worth_listing
from peaslab.agents.pomdp.solution import BoundedSolution, lasting_agent
from peaslab.agents.pomdp.tuned.search import met
from peaslab.common import BudgetError, NotExactError
from peaslab.common.arrays import repeated
from peaslab.common.checks import require_counts, require_positive, require_steps
from peaslab.environments.core.contract import Environment, defines, require_rules
from peaslab.environments.derived.beliefs import BeliefWorld
from peaslab.environments.derived.tables import (
    MAX_STATES,
    MAX_TRANSITIONS,
    Tables,
    observable,
)
from peaslab.environments.derived.visible_rewards import VisibleRewards
from peaslab.experiments.exact.evaluating import evaluate, shown, within
from peaslab.experiments.exact.optimal_agent import OptimalAgent, is_traceable

MAX_WORK = 1_000_000  # outcomes weighed in listing the beliefs
NARROWING = 6  # work of the point-based solver, for each unit of max_work
CHEAP = 20_000  # transitions
SECOND_WORK = 100_000  # the max_work of the optimum with rewards, when nobody asked for it


class Range(NamedTuple):
    """A figure that is proved to lie from `low` to `high`."""

    low: float
    high: float

    def __str__(self) -> str:
        return f"{shown(self.low)} to {shown(self.high)}"


@dataclass(frozen=True, eq=False)
class Optimum:
    """The best score is proved to lie from `low` to `high`, and `agent` scores at least `low`.

    `attainable` says that the two have met. `score` is the same as `high`. Only where the percepts
    cannot be listed is there no agent.

    The scores are over `steps`, or over a whole episode if that is None. If `average` is true, they
    are per step. `tables` has the world's listed states.
    """

    low: float
    high: float
    agent: Any = field(repr=False)
    steps: int | None
    tables: Tables = field(repr=False)
    average: bool = field(default=False, repr=False)  # whether the scores are per step

    @property
    def score(self) -> float:
        """The best possible score. If the bounds have not met, it is the upper one."""
        return self.high

    @property
    def attainable(self) -> bool:
        """Whether the bounds have met, so that `agent` is proved to get `score`."""
        if self.agent is None or self.high == inf:
            return False
        return self.low == self.high or met(self.low, self.high)

    @cached_property
    def bound(self) -> float:
        """The best score of an agent that sees the whole state."""
        is_seen = isinstance(self.agent, OptimalAgent) and self.agent.solution.tables is self.tables
        if is_seen or self.high == inf:
            return self.high
        return _solved(self.tables, self.steps, self.average).score

    @cached_property
    def with_rewards(self) -> "Optimum | None":
        """The optimum of an agent that also sees its rewards, or None if they cannot help it."""
        world, tables = self.tables.world, self.tables
        if self.average or isinstance(world, VisibleRewards) or not defines(world, "percept"):
            return None
        with suppress(BudgetError, NotExactError, RewardLoopError):
            if self.regret(self.bound) < 0 and _rewards_vary(tables):
                most = 10 * len(tables.next_state) + CHEAP
                budget: Any = {"max_work": SECOND_WORK, "max_transitions": most}
                found = optimum(world, self.steps, learn_from_rewards=True, **budget)
                return found if self.regret(found.high) < 0 else None
        return None

    @property
    def summary(self) -> float | Range:
        """The best score or, if the bounds have not met, its range."""
        return self.high if self.attainable else Range(self.low, self.high)

    def regret(self, score: float) -> float:
        """The most by which a score can fall short. Within the tolerance it is 0."""
        same = np.isclose(score, self.high, rtol=1e-12, atol=2 * TOLERANCE * min(1, abs(score)))
        return (
            0.0
            if same or (self.attainable and self.low <= score <= self.high)
            else self.high - score
        )

    def shortfall(self, score: float) -> float | Range:
        """How far a score falls short: a number, or a range if the bounds have not met."""
        if self.attainable or (most := self.regret(score)) == 0:
            return self.regret(score)
        return Range(max(0.0, self.low - score), most)

    def __str__(self) -> str:
        if (heard := self.with_rewards) is None or heard.low <= self.high:
            return self._sentence()
        return (
            f"{self._sentence()} That is from the percepts alone. An agent that also learns from "
            f"its rewards can score {shown(heard.summary)}."
        )

    def _sentence(self) -> str:
        limit = within(self.steps, self.average)
        if self.attainable:
            return f"The best possible score {limit} is {shown(self.score)}."
        if self.agent is not None:
            return f"The best possible score {limit} is from {Range(self.low, self.high)}."
        return (
            f"No agent scores more than {shown(self.score)} {limit}. That takes a "
            "view of the whole state; the percepts cannot be listed, to say what they allow."
        )


@reads_rules
def optimum(
    world: Environment,
    steps: int | None = None,
    *,
    start: Any = None,
    average: bool = False,
    learn_from_rewards: bool = False,
    seconds: float | None = None,
    max_states: int = MAX_STATES,
    max_transitions: int = MAX_TRANSITIONS,
    max_work: int = MAX_WORK,
) -> Optimum:
    """The best expected score that the percepts allow, and an agent that gets it.

    The score is that in `world` over `steps`, or with None over a whole episode. `start`,
    `average`, `max_states` and `max_transitions` are as in `evaluate`.

    If the state is hidden and there are few beliefs, it solves them all. Otherwise it narrows a
    lower and an upper bound until they meet, or until its budget is used up.

    - `max_work`: the budget, in counted work, so that a call always gives the same answer. The
      default takes a few seconds.
    - `seconds`: a budget of time instead. The time to list the states is extra.
    - `learn_from_rewards`: whether the agent may draw conclusions from its rewards too.

    >>> from peaslab.environments import VacuumWorld
    >>> best = optimum(VacuumWorld(move_cost=1), steps=1000)
    >>> best.score, best.bound
    (1998.25, 1998.75)
    """
    (require_no_limit if average else require_steps)(steps)
    require_counts(max_work=max_work)
    require_positive(seconds=1 if seconds is None else seconds)
    world = world if start is None else _begun(require_rules(world, "The optimum"), start)
    world = VisibleRewards(world) if learn_from_rewards else world
    tables = steady_tables(
        world, depth=steps, max_states=max_states, max_transitions=max_transitions
    )
    best = optimum_of(tables, steps, max_work, average, seconds)
    if learn_from_rewards and best.agent is not None:
        return replace(best, agent=LearnsFromRewards(best.agent))
    return best


def optimum_of(
    tables: Tables,
    steps: int | None,
    max_work: int = MAX_WORK,
    average: bool = False,
    seconds: float | None = None,
) -> Optimum:
    def exactly(listed: Tables, seen: bool) -> Optimum:
        solution = _solved(listed, steps, average)
        agent = OptimalAgent(solution, seen)
        return Optimum(solution.score, solution.score, agent, steps, tables, average)

    if (seen := observable(tables)) or is_traceable(tables):
        return exactly(tables, seen)
    work, deadline = float(NARROWING * max_work), inf
    if seconds is not None:
        work, deadline = inf, monotonic() + seconds
        max_work = min(max_work, int(seconds * MAX_WORK / 50))
    with suppress(BudgetError, NotExactError):  # the percepts are too many, or cannot be listed
        with suppress(BudgetError):
            beliefs = BeliefWorld(tables.world, worth_listing(tables, max_work, 0))
            return exactly(steady_tables(beliefs, depth=steps), False)
        if not average:
            return _between_bounds(tables, steps, work, deadline)
        agent, high = lasting_agent(tables, work, deadline), _solved(tables, steps, average).score
        low = evaluate(tables.world, agent, average=True).score
        return Optimum(min(low, high), high, agent, steps, tables, average)
    return Optimum(-inf, _solved(tables, steps, average).score, None, steps, tables, average)


def _between_bounds(tables: Tables, steps: int | None, work: float, deadline: float) -> Optimum:
    try:
        found = BoundedSolution(tables, steps, work, deadline)
    except RewardLoopError:  # but it may take a view of the state to stay on that loop
        agent = lasting_agent(tables, work, deadline)
        if (low := evaluate(tables.world, agent).score) == inf:
            raise
        return Optimum(low, inf, agent, steps, tables)
    return Optimum(found.low, found.high, found.agent, steps, tables)


def _rewards_vary(tables: Tables) -> bool:
    """Whether any action can pay different amounts while the episode goes on."""
    actions = repeated(tables.action, tables.first_outcome)
    going_on = np.diff(tables.first_choice)[tables.next_state] > 0
    pairs = np.unique(np.c_[actions, tables.reward][going_on], axis=0)
    return len(pairs) > len(np.unique(pairs[:, 0]))


def _solved(tables: Tables, steps: int | None, average: bool) -> Solution:
    return AverageSolution(tables) if average else solve(tables, steps)


def regret(
    world: Environment,
    agent: Any,
    steps: int | None = None,
    *,
    start: Any = None,
    average: bool = False,
) -> float | Range:
    """The best possible score minus the agent's. It is 0 for a rational agent.

    If the best is known only between two bounds, it is a `Range`, with `.low` and `.high`.

    `world`, `steps`, `start` and `average` are as in `evaluate`.
    """
    score = evaluate(world, agent, steps, start=start, average=average).score
    return optimum(world, steps, start=start, average=average).shortfall(score)


class Exact(NamedTuple):
    score: float | None
    regret: float | Range | None


def exact_if_cheap(
    world: Any,
    agents: dict[str, Any],
    steps: int | None,
    budget: int = CHEAP,
    on_fault: Callable[[str, Exception], None] | None = None,
) -> dict[str, Exact]:
    """Each agent's exact score and regret, with None for one that takes over `budget` transitions.

    What cannot be done exactly gives None too. Any other error is a fault, and is raised, unless it
    came from scoring an agent and there is an `on_fault(name, error)` to tell.

    `agents` is a dict from names to agents. Each is scored in `world` over `steps`, or over a whole
    episode if that is None.
    """

    def attempt(method: Any, *arguments: Any, **options: Any) -> Any:
        try:
            return method(world, *arguments, steps, max_transitions=budget, **options)
        except (NotExactError, BudgetError, RewardLoopError):
            return None

    found = {}
    for name, agent in agents.items() if isinstance(world, Environment) else ():
        try:
            found[name] = attempt(evaluate, agent)
        except Exception as error:
            if on_fault is None:
                raise
            on_fault(name, error)
    scores = {name: e.score for name, e in found.items() if e and isinstance(e.score, float)}
    best = attempt(optimum, max_work=5 * budget) if scores else None
    regrets = {name: best.shortfall(scores[name]) for name in scores if best and best.agent}
    return {name: Exact(scores.get(name), regrets.get(name)) for name in agents}


def _begun(world: Environment, start: Any) -> Environment:
    """The world with another start."""
    world = copy.copy(world)
    vars(world)["start"] = lambda: start
    return world
