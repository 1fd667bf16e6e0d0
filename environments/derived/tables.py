"""A world's reachable states, numbered, with its transitions as sparse arrays.

Planners and exact methods all work from these tables, so the world's rules are run only once.
"""

from array import array
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from peaslab.common import BudgetError, InputError, NotExactError, WorldError, brief, progress
from peaslab.common.arrays import repeated
from peaslab.common.checks import require_counts
from peaslab.common.contents import Saved
from peaslab.common.plain import hashable
from peaslab.environments.core.contract import (
    Environment,
    defines,
    require_rules,
    require_state,
    sensor,
)
from peaslab.environments.core.worlds import name_of
from peaslab.environments.derived.audit import Audit
from peaslab.environments.derived.noting import Notes
from peaslab.environments.derived.probing import UnrepeatableError, are_alike, data_of, ways
from peaslab.probability.distributions import Distribution, outcomes

MAX_STATES = 3_000_000
MAX_TRANSITIONS = 50_000_000  # 1 GB of arrays
BATCH = 256  # states between looks at the budgets


class SymbolError(NotExactError):
    """A method that needs numbers met a sympy symbol."""


@dataclass(frozen=True, eq=False, repr=False)
class Tables:
    """A world's rules as flat arrays, which `tabulate` makes.

    `states` lists the states of the `world`, and `index` gives each one's number. `start` has the
    numbers of the first states, and `start_probability` their chances.

    A state has a *choice* for each legal action, and a terminal state has none. The choices of
    state s run from `first_choice[s]` up to `first_choice[s + 1]`. Each has an `action`, as a
    position in `world.actions`.

    In the same way, `first_outcome` gives the *outcomes* of each choice, each with its
    `next_state`, `probability` and `reward`. They are in the order that the world lists them, so
    one random number picks the same in both. `depth` is set if the listing stopped that many steps
    from the start.
    """

    world: Environment
    states: list[Any]
    index: dict[Any, int]
    start: NDArray[np.int32]  # the first states, as the world lists them
    start_probability: NDArray[np.float64]
    first_choice: NDArray[np.int64]  # of each state, and then the end of the last
    action: NDArray[np.int32]  # of each choice, as a position in world.actions
    first_outcome: NDArray[np.int64]  # of each choice, and then the end of the last
    next_state: NDArray[np.int32]  # of each outcome
    probability: NDArray[np.float64]
    reward: NDArray[np.float64]
    depth: int | None = None  # set if the listing stopped so many steps from the start

    __shared__ = True

    def __repr__(self) -> str:
        return f"Tables({len(self.states):,} states, {len(self.next_state):,} transitions)"

    def number(self, state: Any) -> int:
        """The position of a state in `states`."""
        try:
            return self.index[state]
        except (KeyError, TypeError):
            raise InputError(
                f"{brief(state)} is not among the states that can be reached, which are like "
                f"{brief(self.states[0])}; to begin from it, use tabulate(world, start=...)."
            ) from None

    def choices(self, state: int) -> range:
        """The numbers of the choices in the state whose number is `state`."""
        return range(self.first_choice[state], self.first_choice[state + 1])

    def outcomes(self, choice: Any) -> slice:
        """Where the outcomes of a `choice` are in `next_state`, `probability` and `reward`."""
        return slice(self.first_outcome[choice], self.first_outcome[choice + 1])

    def moves(self, state: int) -> Iterator[tuple[Any, Any, float, float]]:
        """Each (action, next state, probability, reward) of a numbered state."""
        for choice in self.choices(state):
            action, span = self.world.actions[self.action[choice]], self.outcomes(choice)
            columns = self.next_state[span], self.probability[span], self.reward[span]
            for after, p, reward in zip(*(column.tolist() for column in columns), strict=True):
                yield action, self.states[after], p, reward

    def arrivals(self) -> list[tuple[Any, Any]]:
        """Each (state, action that led there) that `percept` can be asked about.

        The action is None at the start, and everywhere if `percept` does not take it.
        """
        if not self.world.percept_takes_action:
            return [(state, None) for state in self.states]
        actions = [*self.world.actions, None]
        taken = repeated(self.action, self.first_outcome)
        codes = np.r_[self.start, self.next_state].astype(np.int64) * len(actions)
        codes += np.r_[np.full(len(self.start), len(actions) - 1), taken]
        pairs = (divmod(code, len(actions)) for code in np.unique(codes).tolist())
        return [(self.states[state], actions[action]) for state, action in pairs]

    def to_networkx(self) -> Any:
        """The state graph, as a MultiDiGraph whose edges are keyed by action.

        Edges have `action`, `probability` and `reward`. Nodes have `terminal`, and `start`, the
        probability of beginning there.
        """
        import networkx

        graph = networkx.MultiDiGraph(name=name_of(self.world))
        for state in self.states:
            graph.add_node(state, terminal=bool(self.world.terminal(state)), start=0.0)
        for first, p in zip(self.start, self.start_probability.tolist(), strict=True):
            graph.nodes[self.states[first]]["start"] += p
        for number, state in enumerate(self.states):
            for action, after, p, reward in self.moves(number):
                p += graph.get_edge_data(state, after, action, {}).get("probability", 0)
                graph.add_edge(state, after, action, action=action, probability=p, reward=reward)
        return graph


def tabulate(
    world: Environment,
    *,
    start: Any = None,
    depth: int | None = None,
    max_states: int = MAX_STATES,
    max_transitions: int = MAX_TRANSITIONS,
) -> Tables:
    """List every state that can be reached from the start, breadth first.

    With a `depth`, a state that takes that many steps to reach is given no choices, like a terminal
    one. That is all there is to know about episodes of that length from the start, even in a world
    with no end of states.

    Past `max_states` states or `max_transitions` outcomes, it raises `BudgetError`.
    """
    require_rules(world, "Tabulating")
    require_counts(max_states=max_states, max_transitions=max_transitions)
    name, audit = name_of(world), Audit(world)
    starts = outcomes(world.start() if start is None else start)
    for state, _ in starts:
        require_state(state, f"{name}.start" if start is None else "start=")
    states = list(dict.fromkeys(state for state, _ in starts))
    index = {state: number for number, state in enumerate(states)}
    # These grow into the fields of Tables from first_choice to reward.
    columns: list[Any] = [array(code, [0] if code == "q" else []) for code in "qiqidd"]
    done, level, level_end = 0, 0, len(states)
    notes = Notes(world)
    with notes.taken([state for state, _ in starts]), progress("Listing states") as advance:
        data = None if notes.care else Saved(data_of(world))  # a `Guard` sees more than this
        expand = _expander(world, states, index, columns)
        while done < len(states) and level != depth:
            batch = states[done : min(done + BATCH, level_end)]
            expand(batch)
            audit.note(batch)
            done += len(batch)
            if done == level_end:
                level, level_end = level + 1, len(states)
            require_room(len(states), max_states, len(columns[3]), max_transitions)
            advance(len(batch))
    if notes.has_missed(states):
        limits = {"max_states": max_states, "max_transitions": max_transitions}
        return tabulate(world, start=start, depth=depth, **limits)
    if data and any(data.changes()):  # it may only have kept a log
        with notes.aside():
            later = [(state, ways(world, state)) for state in reversed(states[:done])]
            for order in (later, later[::-1]):  # so that a door is tried before its key is taken
                data.restore()
                if not all(are_alike(ways(world, state), found) for state, found in order):
                    raise UnrepeatableError(
                        f"The data of {name} changes while its rules are read, and so do its "
                        "answers; keep all that changes in the state."
                    )
    columns[0].extend([columns[0][-1]] * (len(states) - done))
    first = np.array([index[state] for state, _ in starts], np.int32)
    chances = np.asarray(as_floats([p for _, p in starts], f"{name}.start"))
    audit.finish(alone=True)
    cut = not all(map(world.terminal, states[done:]))
    arrays: list[Any] = [first, chances, *map(np.asarray, columns), depth if cut else None]
    return Tables(world, states, index, *arrays)


def _expander(
    world: Environment, states: list[Any], index: dict[Any, int], columns: list[Any]
) -> Callable[[list[Any]], None]:
    """A function that adds the rows of some states to the columns, and numbers the new states."""
    # The user waits for this loop, so everything that it uses is looked up once.
    name, transition, reward, terminal = (
        name_of(world),
        world.transition,
        world.reward,
        world.terminal,
    )
    position = {action: number for number, action in enumerate(world.actions)}
    every = None if defines(world, "legal") else list(position.items())
    first_choice, actions, first_outcome, next_state = (column.append for column in columns[:4])
    number_of, keep = index.setdefault, states.append

    def legal(state: Any) -> list[tuple[Any, int]]:
        allowed = world.legal(state)
        try:
            if numbered := [(action, position[action]) for action in allowed]:
                return numbered
        except (KeyError, TypeError):
            pass
        raise WorldError(
            f"{name}.legal gave {brief(allowed)} for {brief(state)}; it must give one or more of "
            f"{name}.actions, unless the state is terminal."
        )

    def expand(batch: list[Any]) -> None:
        chances: list[Any] = []
        rewards: list[Any] = []
        count, choices, total = len(states), len(columns[1]), len(columns[3])
        for state in batch:
            if not terminal(state):
                for action, action_number in every or legal(state):
                    result = transition(state, action)
                    listed = result.outcomes if isinstance(result, Distribution) else ((result, 1),)
                    for after, p in listed:
                        try:
                            number = number_of(after, count)
                        except TypeError:
                            require_state(after, f"{name}.transition")
                            raise
                        if number == count:
                            if after is None:
                                require_state(after, f"{name}.transition")
                            keep(after)
                            count += 1
                        next_state(number)
                        chances.append(p)
                        rewards.append(reward(state, action, after))
                    choices += 1
                    actions(action_number)
                    first_outcome(total + len(chances))
            first_choice(choices)
        columns[4].extend(as_floats(chances, f"{name}.transition"))
        columns[5].extend(as_floats(rewards, f"{name}.reward"))

    return expand


def as_floats(numbers: list[Any], source: str) -> "array[float]":
    """The numbers as floats, or an error that names the method that gave something else."""
    try:
        floats = array("d", numbers)
        if (total := sum(floats)) - total == 0:  # neither infinite nor NaN
            return floats
    except (TypeError, OverflowError):
        pass
    if len(numbers) > 1:
        return array("d", [as_floats([number], source)[0] for number in numbers])
    if getattr(numbers[0], "free_symbols", None):
        raise SymbolError(
            f"{source} gave the formula {brief(numbers[0])}, which only evaluate and break_even "
            "can work with; give the symbol a number."
        )
    raise WorldError(f"{source} gave {brief(numbers[0])}; it must give a finite number.")


def require_room(states: int, max_states: int, transitions: int, max_transitions: int) -> None:
    fix = "use a method that samples"
    if states > max_states:
        raise BudgetError("Listing the states", max_states, "states", "max_states", fix)
    if transitions > max_transitions:
        unit = "transitions"
        raise BudgetError("Listing the states", max_transitions, unit, "max_transitions", fix)


def confusable(
    world: Environment, arrivals: Iterable[tuple[Any, Any]]
) -> tuple[Any, Any, Any] | None:
    """Two states and a percept that both may give after one action, or None if there are none.

    `arrivals` are (state, action) pairs, like those of `Tables.arrivals`.
    """
    source: dict[Any, Any] = {}
    sense = sensor(world)
    for state, action in arrivals if defines(world, "percept") else ():
        if not world.terminal(state):
            for percept, _ in outcomes(sense(state, action)):
                if (other := source.setdefault((action, hashable(percept)), state)) != state:
                    return other, state, percept
    return None


def observable(tables: Tables) -> bool:
    """Whether each percept is known to come from one state only."""
    world = tables.world
    try:
        return not (defines(world, "percept") and confusable(world, tables.arrivals()))
    except NotExactError:
        return False
