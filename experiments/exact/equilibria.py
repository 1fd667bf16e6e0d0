"""`equilibrium` and `exploitability`: strategies that nobody gains by leaving."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, cast

import numpy as np

from peaslab.agents.core.baselines import RandomAgent
from peaslab.agents.core.seating import AnySeat
from peaslab.agents.equilibria.matrices import support_enumeration
from peaslab.agents.equilibria.strategies import StrategyAgent
from peaslab.agents.equilibria.tuned.sequences import SequenceForm, Vector
from peaslab.agents.equilibria.tuned.solvers import cfr_on_arrays, linear_program
from peaslab.agents.isolation.steadiness import steadily
from peaslab.common import BudgetError, InputError, NotExactError, brief, progress, suggest
from peaslab.common.checks import require_counts, require_positive, require_steps
from peaslab.common.text import listing, number, printable, table
from peaslab.environments.core.many_agents import ManyAgentEnvironment, require_many_rules
from peaslab.environments.core.seats import Seat
from peaslab.environments.core.worlds import name_of
from peaslab.environments.derived.extensive import MAX_NODES, EndlessGameError, ExtensiveForm
from peaslab.environments.derived.rounds import RoundLimit
from peaslab.environments.derived.tables import MAX_STATES
from peaslab.experiments.exact.evaluating import TeamEvaluation, evaluate
from peaslab.experiments.exact.optima import optimum
from peaslab.experiments.exact.responses import fixed_lineup
from peaslab.experiments.running.loop import simulate

METHODS = {
    "cfr+": "CFR+",
    "cfr": "CFR",
    "lp": "linear programming",
    "support": "support enumeration",
}
TOLERANCE = 1e-5  # the default, as a share of the range of the scores
ROUNDING = 1e-12  # likewise
MOST_ITERATIONS, CHECK_EVERY = 200_000, 10
TRIALS = 10  # random plays of a game that is too long to list
MOST_SHOWN = 24  # information sets


@dataclass(frozen=True, eq=False)
class Equilibrium:
    """A strategy for each player. `agents` follow them, and `values` are their expected scores.

    Both are dicts by player. `exploitability` is what a player would gain by changing to its best
    response, as the mean over both. It is computed from the rules, whatever the `method` was.

    `iterations` is how many the method took, or None if it does not iterate.

    A *history* is all that a player has met so far: `(percept, action, ..., percept)`.
    `strategies[player][history][action]` is a probability.
    """

    agents: dict[Any, StrategyAgent] = field(repr=False)
    values: dict[Any, float]
    exploitability: float
    method: str
    iterations: int | None = None

    @property
    def agent(self) -> AnySeat:
        """One agent that follows the strategy of whichever player it is used for."""
        return AnySeat(self.agents, "equilibrium")

    @property
    def strategies(self) -> dict[Any, Any]:
        """By player, then by history, the probability of each action."""
        return {player: agent.strategy for player, agent in self.agents.items()}

    def table(self) -> str:
        """Every information set, under its last percept if that tells it from the others."""
        rows = []
        for player, strategy in self.strategies.items():
            is_told = len({history[-1] for history in strategy}) == len(strategy)
            for history, chances in strategy.items():
                knows = history[-1] if is_told else ", ".join(map(str, history))
                rows.append((str(player), str(knows), chances))
        if all(player == knows for player, knows, _ in rows):
            return table(("player", "plays"), [row[::2] for row in rows])
        return table(("player", "knows", "plays"), rows)

    def describe(self, full: bool = False) -> str:
        """The figures, and the table if it is short or `full` is true."""
        values = listing(
            [f"{player} {number(value)}" for player, value in self.values.items()], str
        )
        work = f"{self.iterations:,} iterations of " if self.iterations else ""
        text = printable(
            f"Values: {values}. Exploitability {self.exploitability:.3g}, "
            f"by {work}{METHODS[self.method]}."
        )
        is_short = 0 < sum(map(len, self.strategies.values())) <= MOST_SHOWN
        return f"{text}\n{self.table()}" if is_short or full else text

    __str__ = describe

    def to_data(self) -> dict[str, Any]:
        """The figures, and a row for each information set."""
        rows = [
            {"player": player, "history": history, "plays": chances}
            for player, strategy in self.strategies.items()
            for history, chances in strategy.items()
        ]
        figures = ("values", "exploitability", "method", "iterations")
        return {name: getattr(self, name) for name in figures} | {"strategies": rows}


def equilibrium(
    game: ManyAgentEnvironment,
    steps: int | None = None,
    *,
    method: str | None = None,
    tolerance: float | None = None,
    iterations: int | None = None,
    max_nodes: int = MAX_NODES,
) -> Equilibrium:
    """A Nash equilibrium of a two-player game that is zero-sum, or in which each chooses once.

    Any other game raises `NotExactError`. `steps` ends the game after that many rounds, and
    `max_nodes` limits its tree. The `method` is "lp" (the default for a zero-sum matrix), "support"
    (for any other matrix), "cfr+" (for the rest) or "cfr". The last two run until the
    exploitability is at most `tolerance`, by default a 100,000th of the range of the scores, or
    else for the number of `iterations` given.

    >>> from peaslab.environments import KuhnPoker
    >>> round(equilibrium(KuhnPoker()).values["first"], 4)
    -0.0556
    """
    _require_options(method, tolerance, iterations)
    form, rules = _solvable(game, steps, max_nodes)
    if method is None and (iterations or not rules.is_matrix):
        method = "cfr+"
    method = method or ("support" if rules.unequal_sums else "lp")
    if method == "support":
        return next(_by_supports(game, form, rules, max_nodes))
    if rules.unequal_sums:
        raise NotExactError(
            f"{rules.unequal_sums}, and {METHODS[method]} needs that; use 'support'."
        )
    if method == "lp":
        return _result(game, form, linear_program(form), method)
    averages = cfr_on_arrays(form, plus=method == "cfr+")
    if tolerance is None and iterations is None:
        tolerance = TOLERANCE * form.spread or math.inf
    with progress(METHODS[method], iterations) as advance:
        for done, plans in enumerate(islice(averages, iterations or MOST_ITERATIONS), 1):
            is_due = tolerance and done % CHECK_EVERY == 0
            if done == iterations or (is_due and form.exploitability(plans) <= (tolerance or 0)):
                return _result(game, form, plans, method, done)
            advance(1)
    raise BudgetError(METHODS[method], done, "iterations", "tolerance", "use method='lp'")


def equilibrium_agent(world: Any = None) -> AnySeat:
    """Plays its part of a Nash equilibrium, in any seat."""
    return equilibrium(world).agent


def equilibria(game: ManyAgentEnvironment, *, max_nodes: int = MAX_NODES) -> list[Equilibrium]:
    """All the equilibria of a game in which two players choose once, by support enumeration.

    Where ties make whole ranges of them, these are the corners. `max_nodes` limits the work.

    >>> from peaslab.environments import MatrixGame
    >>> [one.values["row"] for one in equilibria(MatrixGame([[4, 0], [3, 3]], [[4, 3], [0, 3]]))]
    [4.0, 3.0, 3.0]
    """
    return list(_by_supports(game, *_solvable(game, None, max_nodes), max_nodes))


def exploitability(
    game: ManyAgentEnvironment,
    agents: Any,
    steps: int | None = None,
    *,
    max_states: int = MAX_STATES,
) -> float:
    """What a player gains by changing to its best response, as the mean over all the players.

    It is 0 only at a Nash equilibrium. `agents` is a list or a dict by player, or one agent that
    takes every seat. `steps` limits the rounds, and `max_states` the states that are listed.

    `game` is the world that they play in.

    >>> from peaslab.environments import MatrixGame
    >>> exploitability(MatrixGame(), lambda player: "rock")
    1.0
    """
    return mean_gain(best_responses(game, agents, steps, max_states))


def mean_gain(scores: Mapping[Any, tuple[float, float]]) -> float:
    return math.fsum(best - score for score, best in scores.values()) / len(scores)


def best_responses(
    game: ManyAgentEnvironment, agents: Any, steps: int | None, max_states: int
) -> dict[Any, tuple[float, float]]:
    """Each player's expected score, and the most that it could get against the same others."""
    require_many_rules(game, "Exploitability")
    agents = agents if isinstance(agents, Mapping | list | tuple) else [agents] * len(game.players)
    scores = cast(TeamEvaluation, evaluate(game, agents, steps, max_states=max_states)).scores
    rules, found = game if steps is None else RoundLimit(game, steps), {}
    with fixed_lineup(game, agents, steps) as (_, policies):
        bests = [optimum(Seat(rules, player, policies), max_states=max_states) for player in scores]
    for (player, score), best in zip(scores.items(), bests, strict=True):
        if not best.attainable:
            raise NotExactError(
                f"The best response of {player} is only known to score {best.summary}; "
                "give fewer steps, or use optimum(against(...)) for the bounds."
            )
        found[player] = score, score + max(0.0, best.regret(score))
    return found


class _Solvable:
    """Hears of each play as it is listed, to refuse a game of another kind as soon as it can."""

    def __init__(self) -> None:
        self.first: tuple[float, ...] | None = None
        self.unequal_sums, self.is_matrix = "", False

    def __call__(self, game: ExtensiveForm, scores: tuple[float, ...]) -> None:
        self.add(game.world, scores)
        mine, theirs = map(len, game.information_sets)
        self.is_matrix = mine == theirs == 1
        if self.unequal_sums and max(mine, theirs) > 1:
            raise self.refusal()

    def add(self, game: Any, scores: tuple[float, ...]) -> None:
        first = self.first = self.first or scores
        gap = abs(sum(scores) - sum(first))
        if gap and not self.unequal_sums and gap > ROUNDING * max(map(abs, scores + first)):
            self.unequal_sums = (
                f"{name_of(game)} is not zero-sum (one play scores "
                f"{listing(first, number)} and another {listing(scores, number)})"
            )

    def refusal(self) -> NotExactError:
        return NotExactError(
            f"{self.unequal_sums}, and it is not a single choice for each player, so no method is "
            "sure to find an equilibrium; test a pair of agents with exploitability instead."
        )


def _solvable(game: Any, steps: int | None, max_nodes: int) -> tuple[SequenceForm, _Solvable]:
    require_many_rules(game, "An equilibrium")
    require_steps(steps)
    require_counts(max_nodes=max_nodes)
    if len(game.players) != 2:
        raise NotExactError(
            f"{name_of(game)} has {len(game.players)} players, and equilibria are found only for "
            "two; test its agents with exploitability instead."
        )
    rules = _Solvable()
    try:
        form = steadily(
            game,
            lambda: SequenceForm(ExtensiveForm(game, steps, max_nodes, rules)),
            lambda listed: [array.tobytes() for array in (*listed.places, *listed.payoffs)],
        )
    except EndlessGameError:  # a step limit is no use to a game that is not zero-sum either
        for seed in range(TRIALS):
            episode: Any = simulate(game, [RandomAgent()] * 2, seed=seed, record=False)
            if episode.terminated:
                rules.add(game, tuple(episode.scores.get(one, 0.0) for one in game.players))
        if rules.unequal_sums:
            raise rules.refusal() from None
        raise
    if rules.unequal_sums and not rules.is_matrix:
        raise rules.refusal()
    return form, rules


def _by_supports(
    game: Any, form: SequenceForm, rules: _Solvable, most: int
) -> Iterator[Equilibrium]:
    if not rules.is_matrix:
        raise NotExactError(
            f"Support enumeration needs a single choice for each player, which {name_of(game)} "
            "does not have; use equilibrium(game)."
        )
    for mixes in support_enumeration(form.matrix(0), form.matrix(1), most):
        yield _result(game, form, [np.r_[1, mix] for mix in mixes], "support")


def _result(
    game: Any, form: SequenceForm, plans: list[Vector], method: str, iterations: int | None = None
) -> Equilibrium:
    agents = {}
    for player, own, plan in zip(game.players, form.sequences, plans, strict=True):
        strategy = {info.history: chances for info, chances in own.profile(plan).items()}
        agents[player] = StrategyAgent(strategy, "equilibrium")

    def tidy(figure: float) -> float:
        return 0.0 if abs(figure) <= 1e-15 * form.spread else figure  # which is only rounding

    values = dict(zip(game.players, map(tidy, form.scores(plans)), strict=True))
    return Equilibrium(agents, values, tidy(form.exploitability(plans)), method, iterations)


def _require_options(method: str | None, tolerance: float | None, iterations: int | None) -> None:
    if method is not None and method not in METHODS:
        raise InputError(
            f"There is no method {brief(method)}{suggest(method, METHODS)}; "
            f"choose from {listing(list(METHODS))}."
        )
    require_positive(tolerance=1 if tolerance is None else tolerance)
    require_counts(iterations=1 if iterations is None else iterations)
    if iterations and method in ("lp", "support"):
        raise InputError(
            f"The method {method!r} is exact, and takes no iterations; leave them out."
        )
