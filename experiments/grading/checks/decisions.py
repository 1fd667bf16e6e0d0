"""A student's values and policies against those of the solved MDP."""

from collections.abc import Iterator, Mapping
from random import Random
from typing import Any

from peaslab.agents.mdp.model import MDP
from peaslab.agents.mdp.textbook import policy_iteration, q_value
from peaslab.common import brief
from peaslab.environments.core.contract import Environment
from peaslab.environments.core.worlds import name_of
from peaslab.experiments.grading.checks.answers import (
    Function,
    answer,
    fail,
    named,
    require_numbers,
    rounded,
)


def check_values(
    function: Function, *worlds: Environment | MDP, tolerance: float = 1e-3, seed: int = 0
) -> None:
    """Check `function(moves, discount)` on 60 small MDPs, and then in `worlds`.

    `moves[state][action]` lists (probability, next state, reward), and is {} in a terminal state.
    It returns a dict with each state's best value, to within `tolerance`.

    `seed` is the random seed that generates the small MDPs.
    """
    for mdp, shown in _problems(worlds, Random(seed)):
        given = answer(function, (mdp.moves, mdp.discount), shown)
        require_numbers(function, given, policy_iteration(mdp).utility, tolerance, shown)


def check_policy(
    function: Function, *worlds: Environment | MDP, tolerance: float = 1e-3, seed: int = 0
) -> None:
    """The same as `check_values`, for a `function` that returns an action for each state.

    Any action that is within `tolerance` of the best is right, so ties may be broken at will.

    It is tried on 60 small MDPs, generated from the random `seed`, and then in `worlds`.
    """
    name = name_of(function)
    for mdp, shown in _problems(worlds, Random(seed)):
        given, best = answer(function, (mdp.moves, mdp.discount), shown), policy_iteration(mdp)
        if not isinstance(given, Mapping):
            fail(f"{name} returned {brief(given)}; return a dict from states to actions.", shown)
        for state, right in best.policy.items():
            if (action := given.get(state)) not in list(mdp.moves[state]):
                fail(f"{name} gives {brief(action)} for {brief(state)}; give an action.", shown)
            worth, most = q_value(mdp, state, action, best.utility), best.utility[state]
            if worth < most - tolerance:
                fail(
                    f"In {brief(state)}, {name} chooses {brief(action)}, which is worth "
                    f"{rounded(worth)}, but {brief(right)} is worth {rounded(most)}.",
                    shown,
                )


def _problems(worlds: tuple[Environment | MDP, ...], rng: Random) -> Iterator[tuple[MDP, str]]:
    small = [_random_mdp(rng, size) for size in (1, 2, 3, 4) for _ in range(15)]
    for mdp in sorted(small, key=lambda mdp: len(repr(mdp))):
        yield mdp, named(moves=mdp.moves, discount=mdp.discount)
    for world in worlds:
        if isinstance(world, MDP):
            yield world, named(moves=world.moves, discount=world.discount)
        else:
            yield MDP.of(world), f"the moves and the discount of {name_of(world)}"


def _random_mdp(rng: Random, size: int) -> MDP:
    states = [*"ABCD"[:size], "end"]

    def outcomes() -> list[tuple[float, Any, float]]:
        chances = rng.choice([[1.0], [0.5, 0.5], [0.8, 0.2]])
        targets = rng.sample(states, len(chances))
        return [(p, after, rng.randint(-5, 5)) for p, after in zip(chances, targets, strict=True)]

    actions = ["left", "right"]
    moves = {s: {a: outcomes() for a in actions[: rng.choice([1, 2, 2])]} for s in states[:-1]}
    return MDP(moves | {"end": {}}, rng.choice([0.5, 0.9]))
