"""Asking a user's world all that there is to ask about one state."""

from abc import ABC
from collections import Counter
from collections.abc import Callable, Sequence
from inspect import isfunction
from itertools import product
from math import isclose
from operator import eq
from typing import Any, TypeVar

from peaslab.common import NotExactError, WorldError, brief
from peaslab.common.contents import change_test, is_simple
from peaslab.common.plain import hashable
from peaslab.environments.core.contract import Environment, defines, sensor
from peaslab.environments.core.games import Game
from peaslab.environments.core.many_agents import ManyAgentEnvironment
from peaslab.environments.core.worlds import name_of, worlds_in
from peaslab.probability.distributions import Distribution, some_outcomes

SAMPLES = 3  # taken from chance that cannot be listed
MOST_MOVES = 100  # from one state, if several players move at once
Test = Callable[[Any], Any]
Ways = tuple[list[Any], list[tuple[Any, ...]]]
Result = TypeVar("Result")


class UnrepeatableError(NotExactError, WorldError):
    """A world breaks the contract by giving different answers to one question."""


def users_worlds(world: Any) -> list[Any]:
    """The worlds that a user wrote as rules: this one, or those inside it."""
    if not _is_users(type(world)):
        return [found for part in worlds_in(world) for found in users_worlds(part)]
    return [world] if is_rules(world) else []


def is_rules(world: Any) -> bool:
    return isinstance(world, Environment | ManyAgentEnvironment)


def data_of(world: Any) -> list[Any]:
    """The attributes of the user's worlds, and the containers in their classes and rules."""
    users = users_worlds(world)
    kinds = [kind for each in users for kind in type(each).__mro__ if _is_users(kind)]
    named = [member for kind in kinds for member in vars(kind).values()]
    for rule in [*filter(isfunction, named)]:
        named += map(rule.__globals__.get, rule.__code__.co_names)
    return [*map(vars, users), *(each for each in named if isinstance(each, list | set | dict))]


def _is_users(kind: type) -> bool:
    return not kind.__module__.startswith("peaslab.") and kind not in (ABC, object)


def answers(world: Any, state: Any) -> list[tuple[Any, ...]]:
    """For each outcome of each move: the next state, its chance, the move and all else about it."""
    found: list[tuple[Any, ...]] = []
    try:
        if world.terminal(state):
            return found
        if not world.single_agent:
            players = world.acting(state)
            for joint in product(*(world.legal(state, player) for player in players)):
                move = dict(zip(players, joint, strict=True))
                for after, p in some_outcomes(world.transition(state, move), SAMPLES):
                    found.append((after, p, joint, players, world.rewards(state, move, after)))
                if len(found) >= MOST_MOVES and len(players) > 1:  # a crowd has too many
                    break
            return found
        sense = sensor(world) if defines(world, "percept") else None
        for move in world.legal(state):
            result = world.transition(state, move)
            is_chance = isinstance(result, Distribution)
            for after, p in some_outcomes(result, SAMPLES) if is_chance else ((result, 1.0),):
                paid = world.reward(state, move, after), world.cost(state, move, after)
                sensed = sense and some_outcomes(sense(after, move), SAMPLES)
                found.append((after, p, move, paid, sensed))
        return found
    except UnrepeatableError:
        raise
    except Exception as error:  # the job may never have asked this, so it is just an answer
        return [*found, (None, type(error), None, None, None)]


def ways(world: Any, state: Any, tests: Sequence[Test] = ()) -> Ways:
    """How a state behaves: what is said of it, and its `answers`."""
    said = []
    for test in tests:
        if not isfunction(answer := tried(test, state)):  # a logic goal equals no other
            said.append(answer)
    found = answers(world, state)
    if not found and isinstance(world, Game):
        said += [tried(world.utility, state, player) for player in world.players]
    elif world.single_agent:
        said.append(tried(world.goal, state))
    return said, found


def are_alike(one: Ways, other: Ways) -> bool:
    """Whether two states behave alike, whatever the order of their moves."""
    return tried(eq, one, other) is True or _are_nearly_alike(one, other)


def _are_nearly_alike(one: Ways, other: Ways) -> bool:
    def form(said: Any, found: Any) -> Any:
        return hashable(said), Counter(map(hashable, found))

    def is_close(a: Any, b: Any) -> bool:  # a cost such as `after.km - state.km` is rounded
        return bool(a[:3] == b[:3] and a[4] == b[4] and all(map(isclose, a[3], b[3])))

    if tried(form, *one) == tried(form, *other):
        return True
    are_close = (tried(is_close, *pair) is True for pair in zip(one[1], other[1], strict=True))
    return tried(eq, one[0], other[0]) is True and tried(all, are_close) is True


def values(answer: Any) -> list[Any]:
    return [value for value, _ in some_outcomes(answer, SAMPLES)]


def guarded(step: Callable[[Any], Result], run: Any, world: Any) -> Callable[[Any], Result]:
    """A run's `step`, made to refuse a world whose rules change the state that they are given."""
    if not (is_rules(world) and (users := users_worlds(world))) or is_simple(run.state):
        return step

    def careful(action: Any) -> Result:
        has_changed = change_test(state := run.state)
        result = step(action)
        if has_changed():
            raise changed_in_place(users[0], state)
        return result

    return careful


def changed_in_place(world: Any, state: Any) -> UnrepeatableError:
    rule = "result" if isinstance(world, Game) else "transition"
    return UnrepeatableError(
        f"{name_of(world)}.{rule}, or another rule, changed the state that it was given, to "
        f"{_shown(state)}; build a new state instead, or change a copy.deepcopy(state), since a "
        "shallow copy shares the lists inside it."
    )


def merged(world: Any, what: str, one: Any, other: Any, left_out: str = "") -> UnrepeatableError:
    return UnrepeatableError(
        f"The {what} {_shown(one)} and {_shown(other)} of {name_of(world)} are equal, so they "
        "would be taken for one, but they do not behave alike; make == compare "
        f"{left_out or 'all that matters'}, as it does for frozen dataclasses with no "
        "compare=False, and for members of a plain Enum."
    )


def _shown(value: Any) -> str:
    kind: Any = type(value)
    if kind.__repr__ is object.__repr__ and hasattr(value, "__dict__"):
        return f"{kind.__name__}({brief(vars(value))})"
    return brief(value)


def tried(function: Callable[..., Any], *arguments: Any) -> Any:
    try:
        return function(*arguments)
    except Exception as error:
        return type(error)
