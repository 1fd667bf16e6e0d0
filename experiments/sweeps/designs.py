"""From worlds, agents and parameters to the list of their combinations."""

import inspect
import itertools
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import Any

from peaslab.agents.isolation.constructors import Constructor, for_each_seed
from peaslab.common import InputError, brief, suggest
from peaslab.common.text import listing
from peaslab.environments.core.contract import require_rules, takes
from peaslab.environments.core.worlds import name_of, require_world
from peaslab.experiments import catalog
from peaslab.probability.distributions import outcomes

Options = Mapping[str, Any]


def combinations(
    worlds: dict[str, Any], agents: dict[str, Any], parameters: Options, settings: Options
) -> Iterator[tuple[dict[str, Any], Any, Any]]:
    """(labels, world, agent) for each world, each choice of the parameters, and each agent.

    The agent comes as a function of the seed, since its constructor may draw random numbers.
    """
    grid = {name: _values(name, values) for name, values in parameters.items()}
    if both := grid.keys() & settings.keys():
        raise InputError(f"{min(both)} is both a parameter and a fixed setting; keep one.")
    unused, offered = dict.fromkeys([*grid, *settings]), []
    if "train" in grid:  # the length of the training, which the sweep itself uses
        del unused["train"]

    constructors: dict[int, Constructor] = {}

    def make(recipe: Any, options: Options, world: Any) -> Any:
        if not options:
            return _make(recipe, options, world)
        if id(recipe) not in constructors:
            constructors[id(recipe)] = Constructor(_maker(recipe, world))
        return constructors[id(recipe)].call(lambda: _make(recipe, options, world))

    def share(given: dict[str, Any], owners: tuple[str, str], names: list[str]) -> dict[str, Any]:
        """The options that are meant for one world or agent, under their full keys."""
        offered.extend(names)
        split = {key: key.rpartition(".") for key in given}
        mine = [
            key
            for key, (owner, _, name) in split.items()
            if owner in ("", *owners) and name in names
        ]
        for key in mine:
            unused.pop(key, None)
        # The sort puts `name` before `agent.name` before `sarsa.name`, so the most exact one wins.
        mine.sort(key=lambda key: ("", *owners).index(split[key][0]))
        return {key: given[key] for key in mine}

    for (world_name, recipe), values in itertools.product(
        worlds.items(), itertools.product(*grid.values())
    ):
        chosen = dict(zip(grid, values, strict=True))
        given = {**settings, **chosen}
        taken = share(given, ("world", world_name), _options(recipe, given, None))
        world = make(recipe, taken, None)
        require_world(world)
        given = {key: value for key, value in given.items() if key not in taken}
        labels = {"world": world_name} | {name: label(value) for name, value in chosen.items()}
        for name, agent in agents.items():
            own = share(given, ("agent", name), _options(agent, given, world))
            yield labels | {"agent": name}, world, for_each_seed(partial(make, agent, own, world))
    for key in unused:
        raise InputError(
            f"No world or agent here has the option {key!r}{suggest(key, offered)}; "
            + (
                f"the options are {listing(list(dict.fromkeys(offered)), str, most=40)}."
                if offered
                else "give its class, or a function that makes it, in place of a finished one."
            )
        )


def first_states(world: Any, starts: Any) -> list[tuple[Any, float]]:
    """The states to start from, each with its weight in the mean."""
    if starts is None:
        return []
    if isinstance(starts, list | tuple) and starts:
        return [(state, 1 / len(starts)) for state in starts]
    if not (isinstance(starts, str) and starts == "all"):
        raise InputError(f'starts must be "all" or a list of states, not {brief(starts)}.')
    possible = outcomes(require_rules(world, "Trying every start").start())
    return [(state, float(probability)) for state, probability in possible]


def label(value: Any) -> Any:
    """A parameter's value as it appears in a table: a number, or else text."""
    if getattr(value, "ndim", None) == 0:
        value = value.item()
    if isinstance(value, int | float | str):
        return value
    return name_of(value) if inspect.isroutine(value) or inspect.isclass(value) else brief(value)


def _values(name: str, values: Any) -> Sequence[Any]:
    if isinstance(values, set | frozenset):
        values = sorted(values, key=repr)
    several = hasattr(values, "__iter__") and not isinstance(values, str | Mapping)
    listed = list(values.tolist() if hasattr(values, "tolist") else values) if several else [values]
    if not listed or len({label(value) for value in listed}) < len(listed):
        raise InputError(
            f"The parameter {name} needs one or more values that can be told apart, "
            f"not {brief([label(value) for value in listed])}."
        )
    return listed


def _maker(recipe: Any, world: Any) -> Any:
    if not isinstance(recipe, str):
        return recipe
    return catalog.world_maker(recipe) if world is None else catalog.agent_maker(recipe, world)


def _options(recipe: Any, given: Options, world: Any) -> list[str]:
    """What can be set on a world or, if `world` is given, on an agent for it."""
    maker = _maker(recipe, world)
    if names := catalog.options(maker):
        return names
    if not inspect.isroutine(maker) and not hasattr(maker, "func"):
        return []
    # A function of the percept is an agent. A function of the parameters makes one.
    names = list(inspect.signature(maker).parameters)
    asked = {key.rpartition(".")[2] for key in given}
    return names if world is None or asked.intersection(names[:1]) else []


def _make(recipe: Any, given: Options, world: Any) -> Any:
    options = {key.rpartition(".")[2]: value for key, value in given.items()}
    if isinstance(recipe, str):
        return (
            catalog.make_world(recipe, options)
            if world is None
            else catalog.make_agent(recipe, world, options)
        )
    is_factory = inspect.isroutine(recipe) or hasattr(recipe, "func")
    if not (options or inspect.isclass(recipe) or (is_factory and takes(recipe, 0))):
        return recipe
    try:
        inspect.signature(recipe).bind(**options)
    except TypeError as error:
        raise InputError(
            f"{name_of(recipe)} cannot be made ({error}); give it as a parameter."
        ) from None
    return recipe(**options)
