"""An agent's exact expected score, and its chance and time of ending."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from peaslab.agents.core.baselines import RandomAgent
from peaslab.agents.mdp.average import require_no_limit
from peaslab.agents.mdp.solution import as_discount
from peaslab.agents.mdp.tuned.bellman import TOLERANCE, proved, sweep_and_solve
from peaslab.agents.mdp.tuned.endless import Endless, Loop
from peaslab.agents.mdp.tuned.gains import best_gains
from peaslab.agents.mdp.tuned.graphs import longest_path, ways_to
from peaslab.agents.mdp.tuned.horizon import Horizon
from peaslab.agents.mdp.tuned.process import Floats, Mask, Process
from peaslab.common import NotExactError
from peaslab.common.checks import is_formula, require_steps
from peaslab.common.text import listing, number, printable
from peaslab.environments.core.many_agents import ManyAgentWorld, require_many_rules
from peaslab.environments.derived.rounds import Spectator
from peaslab.environments.derived.tables import MAX_STATES, MAX_TRANSITIONS, SymbolError
from peaslab.experiments.exact import formulas
from peaslab.experiments.exact.chains import Chain, closed_loop
from peaslab.experiments.exact.responses import fixed_lineup

MANY_STEPS = 200  # which repay sorting the outcomes once
RAREST = 1e-300  # floats lose the digits of a probability that is much smaller


@dataclass(frozen=True, eq=False)
class Evaluation:
    """What an agent can expect. Each figure is a float, or a formula if the world has symbols.

    `score` is the expected score over `steps`, or over a whole episode if that is None. If
    `average` is true, it is the reward per step. `chain` is the Markov chain that it was computed
    from.
    """

    score: Any  # infinite if, with no limit or discount, the agent may gain or lose for ever
    steps: int | None
    chain: Chain = field(repr=False)
    average: bool = field(default=False, repr=False)  # whether the score is per step

    @cached_property
    def ends(self) -> Any:
        """The probability that the episode ends within the steps."""
        return chance_of(self.chain, self.chain.ended, self.steps)

    @cached_property
    def length(self) -> Any:
        """The expected number of steps taken, which with no limit may be infinite."""
        chain = self.chain
        if self.steps is None and not ways_to(chain.process, chain.ended).reaches.all():
            return np.inf
        if chain.symbolic:
            return formulas.total(chain, np.ones(len(chain.next_node), int), 1, self.steps)
        return _from_start(chain, best_values(chain.process.paying(1.0), self.steps))

    def __str__(self) -> str:
        scores = (
            f"{self.chain.mind.name} scores {shown(self.score)} {within(self.steps, self.average)}"
        )
        if self.ends == 0:
            return printable(f"{scores}, and never ends.")
        ending = f"ends with probability {shown(self.ends)}"
        length = (
            "" if self.length == np.inf else f", and takes {shown(self.length)} steps on average"
        )
        return printable(f"{scores}, {ending}{length}.")


@dataclass(frozen=True, eq=False)
class TeamEvaluation(Evaluation):
    """What the players of a many-agent world can expect. `length` counts rounds."""

    scores: dict[Any, Any] = field(default_factory=dict)  # by player
    lineup: str = field(default="", repr=False)

    def __str__(self) -> str:
        scores = listing([f"{player} {shown(score)}" for player, score in self.scores.items()], str)
        return printable(f"{self.lineup}, {within(self.steps, self.average)}: {scores}.")


def evaluate(
    world: Any,
    agent: Any,
    steps: int | None = None,
    *,
    start: Any = None,
    average: bool = False,
    max_states: int = MAX_STATES,
    max_transitions: int = MAX_TRANSITIONS,
) -> Evaluation:
    """The expected score of an agent over `steps`, or with None over a whole episode.

    With `average`, the score is the reward per step in the long run, which is 0 after an end.
    A many-agent world takes its agents as `simulate` does, and the result also has `scores`.
    Raises `NotExactError` for an agent with hidden state or random numbers of its own.

    `start` picks the first state. Past `max_states` states or `max_transitions` outcomes, it raises
    `BudgetError`.

    >>> from peaslab.environments import VacuumWorld
    >>> def cleaner(percept):
    ...     return "Suck" if percept.dirty else "Right" if percept.location == "A" else "Left"
    >>> evaluate(VacuumWorld(), cleaner, steps=1000).score
    1999.25
    """
    if average:
        require_no_limit(steps)
    budget = {"max_states": max_states, "max_transitions": max_transitions}
    if isinstance(world, ManyAgentWorld):
        return _evaluate_team(world, agent, steps, start, average, budget)
    chain = closed_loop(world, agent, steps, start=start, until=None, **budget)
    score = average_of(chain) if average else score_of(chain, steps)
    return Evaluation(score, steps, chain, average)


def _evaluate_team(
    world: Any, agents: Any, steps: int | None, start: Any, average: bool, budget: Any
) -> TeamEvaluation:
    world = require_many_rules(world, "Exact analysis")
    require_steps(steps)
    discounted = world.discount != 1 and not average

    def watch(player: Any, discounted: bool) -> Evaluation:
        spectator = Spectator(world, policies, player, discounted, start)
        return evaluate(spectator, RandomAgent(), steps, average=average, **budget)

    with fixed_lineup(world, agents, steps) as (lineup, policies):
        each = [watch(player, discounted) for player in world.players]
        chain = (watch(world.players[0], False) if discounted else each[0]).chain
    scores = {player: one.score for player, one in zip(world.players, each, strict=True)}
    score = each[0].score if world.rivals else sum(scores.values())
    return TeamEvaluation(score, steps, chain, average, scores, lineup)


def average_of(chain: Chain) -> float:
    if chain.symbolic:
        raise SymbolError("The average reward needs numbers; give each symbol a number.")
    return _from_start(chain, best_gains(chain.process).values)


def score_of(chain: Chain, steps: int | None) -> Any:
    discount = chain.world.discount
    if chain.symbolic or is_formula(discount):
        return formulas.total(chain, chain.edges[1], discount, steps)
    values = policy_values(chain.process.discounted(as_discount(discount)), steps)
    if np.isnan(values).any():
        raise NotExactError(
            f"The score of {chain.mind.name} does not converge, because it may go on for ever both "
            "gaining and losing; give a step limit or a discount below 1."
        )
    return _from_start(chain, values)


def best_values(process: Process, steps: int | None) -> Floats:
    if steps is not None and steps < longest_path(process):
        if steps > MANY_STEPS:  # the actions of a random agent often lead to the same few states
            process = process.merged()
        return Horizon(process, steps, TOLERANCE, keep=False).values(steps, np.arange(process.size))
    return Endless(process, sweep_and_solve, TOLERANCE).answer.values


def policy_values(chain: Process, steps: int | None) -> Floats:
    """The values of a chain. If it may gain for ever they are all ∞, and if it has no limit NaN."""
    for sign in (1, -1):  # a loop that gains is one that loses, upside down
        try:
            values = best_values(chain.paying(sign * chain.reward), steps)
        except Loop:
            continue
        return (
            values
            if sign == 1
            else np.full(chain.size, np.inf if np.isinf(values).any() else np.nan)
        )
    return np.full(chain.size, np.nan)


def chance_of(chain: Chain, targets: Mask, steps: int | None) -> Any:
    """The probability of coming to one of some nodes. For a formula, they must have no choices."""
    if chain.symbolic:
        return formulas.total(chain, targets[chain.next_node].astype(int), 1, steps, at_start=True)
    return reach(chain.process, targets, chain.start, chain.start_probability, steps)


def reach(chain: Process, targets: Mask, start: Any, odds: Floats, steps: int | None) -> float:
    """The probability that a chain comes to a target, from start states with these odds."""
    able = ways_to(chain, targets).reaches
    if not able[start].any():
        return 0.0
    if steps is None and able.all():
        return 1.0
    chain = chain.select((able & ~targets)[chain.owner])
    chain = chain.paying(chain.chances_into(targets))
    if steps is not None:
        return min(1.0, float((best_values(chain, steps) + targets)[start] @ odds))

    def chance(values: Floats) -> float:
        return min(max(float((values[start] + targets[start]) @ odds), 0.0), 1.0)

    # A rare event needs more than the usual tolerance, to be right to six digits.
    answer = proved(chain, sweep_and_solve, TOLERANCE, lambda v: max(chance(v), RAREST) * 1e-6)
    return chance(answer.values)


def _from_start(chain: Chain, values: Floats) -> float:
    return float(values[chain.start] @ chain.start_probability)


def shown(figure: Any) -> str:
    return number(figure) if isinstance(figure, float) else str(figure)


def within(steps: int | None, average: bool = False) -> str:
    if average:
        return "per step in the long run"
    return "with no step limit" if steps is None else f"in {steps:,} step{'s' * (steps != 1)}"
