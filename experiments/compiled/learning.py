"""A tabular learner and its world as flat arrays, for the compiled loop, and back again."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from peaslab.agents.isolation.purity import steady_tables
from peaslab.agents.learning.tabular import learners, rules
from peaslab.agents.learning.tabular.greedy import as_key
from peaslab.common import NotExactError
from peaslab.environments.core.worlds import name_of
from peaslab.environments.derived.audit import Luck
from peaslab.environments.derived.tables import Tables
from peaslab.experiments.compiled import loops
from peaslab.experiments.compiled.handover import (
    Starts,
    Stretch,
    require_ended,
    require_tables,
    stretches,
    unsigned,
)
from peaslab.experiments.running.episodes import MAX_STEPS
from peaslab.probability.distributions import outcomes

# A subclass may have changed any rule, so it runs in Python.
LEARNERS = (
    learners.QLearningAgent,
    learners.SarsaAgent,
    learners.ExpectedSarsaAgent,
    learners.MonteCarloAgent,
)


class WorldArrays(NamedTuple):
    """The arrays of `Tables`, and the percepts that each state may give."""

    first_choice: Any
    first_outcome: Any
    next_state: Any
    probability: Any
    reward: Any
    first_percept: Any
    percept_probability: Any
    row: Any  # of each percept: where its actions' values begin


class LearnerArrays(NamedTuple):
    q: Any
    tries: Any
    swings: Any
    settings: rules.Settings
    alphas: Any
    amounts: Any
    visited: Any  # room for Monte Carlo's record of one episode
    earned: Any


def compiled_training(
    world: Any, learner: Any, steps: int | None, seed: int, offset: int, max_rows: int
) -> Callable[[int, Any, Callable[[int], None]], int]:
    """A function that carries on a training from one episode to the end of its curve."""
    require_tables(world)
    if type(learner) not in LEARNERS or any(
        hasattr(type(learner), n) for n in vars(learner).keys() - {"_legal"}
    ):
        raise NotExactError(f"Only the built-in tabular learners compile, not {name_of(learner)}.")
    if world.percept_takes_action:
        raise NotExactError(f"{name_of(world)}.percept takes the action, which does not compile.")
    remembered = (steps or MAX_STEPS) if learner.method == rules.MONTE_CARLO else 0
    if remembered > MAX_STEPS:
        raise NotExactError(f"Compiled Monte Carlo remembers {MAX_STEPS:,} steps; lower steps.")
    # The values at the step limit are needed too, to bootstrap from.
    depth = None if steps is None else steps + 1
    tables = steady_tables(world, depth=depth, max_states=max_rows, max_transitions=max_rows)
    arrays, rows = _with_percepts(tables)
    if any(key in rows and rows[key][1] != row.actions for key, row in learner.table.items()):
        raise NotExactError("The learner's table is for other actions; train a new learner.")
    starts = Starts.of(tables.start, tables.start_probability)

    def finish(done: int, curve: Any, advance: Callable[[int], None]) -> int:
        size = sum(len(actions) for _, actions in rows.values())
        table = np.full(size, learner.initial), np.zeros(size, np.int64), np.zeros(size, np.int64)
        for percept, (place, actions) in rows.items():
            if row := learner.table.get(percept):
                for column, entries in zip(table, row[1:], strict=True):
                    column[place : place + len(actions)] = entries
        settings, taken = learner.settings_for(world, 0.0, 0.0), 0
        record = np.empty(remembered, np.int64), np.empty(remembered)
        for first, end in stretches(done, len(curve), steps or MAX_STEPS):
            scheduled = learner.scheduled(learner.episodes, learner.episodes + end - first)
            state = LearnerArrays._make([*table, settings, *scheduled, *record])
            run = Stretch.of(world, steps, seed, offset + first)
            count, truncated = loops.learn(arrays, starts, state, run, curve[first:end])
            require_ended(truncated, steps)
            learner.episodes, taken = learner.episodes + end - first, taken + count
            advance(end - first)
        q, tries, swings = (column.tolist() for column in table)
        for percept, (place, actions) in rows.items():
            span = slice(place, place + len(actions))
            if any(tries[span]):
                learner.table[percept] = learners.Row._make(
                    [actions, q[span], tries[span], swings[span]]
                )
        learner.prepare(0)
        return taken

    return finish


def _with_percepts(tables: Tables) -> tuple[WorldArrays, dict[Any, tuple[int, tuple[Any, ...]]]]:
    """The arrays, and for each percept the place of its values and its legal actions."""
    world, luck = tables.world, Luck(*vars(tables.world).values())
    rows: dict[Any, tuple[int, tuple[Any, ...]]] = {}
    first_percept, chances, places, size, steady = [0], [], [], 0, True
    for state, choices in zip(tables.states, np.diff(tables.first_choice).tolist(), strict=True):
        legal, sensed = tuple(world.legal(state)) if choices else (), world.percept(state)
        steady = steady and sensed == world.percept(state)
        for percept, chance in outcomes(sensed):
            place, actions = rows.setdefault(as_key(percept), (size, legal)) if legal else (0, ())
            if actions != legal:
                raise NotExactError(f"{name_of(world)} allows different actions under one percept.")
            size = max(size, place + len(legal))
            places.append(place)
            chances.append(chance)
        first_percept.append(len(places))
    if luck.drawn() or not steady:
        raise NotExactError(f"{name_of(world)}.percept has its own chance; return a distribution.")
    shared = (getattr(tables, name) for name in WorldArrays._fields[:5])
    percepts = np.array(first_percept), np.array(chances, dtype=float), np.array(places)
    return WorldArrays._make(map(unsigned, [*shared, *percepts])), rows
