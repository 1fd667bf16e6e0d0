"""An agent in a world is a Markov chain, whose *nodes* are pairs of a state and a memory.

A step has three stages of chance: the agent's action, the world's outcome and the next percept.
They are kept apart, each in its listed order, so that a random number picks as in a run.
"""

import sys
from array import array
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from peaslab.agents.core.reflex import SimpleReflexAgent
from peaslab.agents.isolation.purity import Mind, examine
from peaslab.agents.learning.adapters import as_agent
from peaslab.agents.mdp.tuned.process import Mask, Process
from peaslab.common import NotExactError, progress
from peaslab.common.arrays import repeated
from peaslab.common.checks import require_steps
from peaslab.common.plain import hashable
from peaslab.environments.core.contract import Environment, require_rules, require_state, sensor
from peaslab.environments.core.worlds import name_of, require_read_well
from peaslab.environments.derived.audit import Audit
from peaslab.environments.derived.noting import Notes
from peaslab.environments.derived.probing import values
from peaslab.environments.derived.tables import (
    BATCH,
    MAX_STATES,
    MAX_TRANSITIONS,
    SymbolError,
    as_floats,
    require_room,
)
from peaslab.experiments.running.episodes import Episode, Step
from peaslab.probability.distributions import Distribution, outcomes

MAX_MEMORY = 1_000_000_000  # bytes, in all the memories of one agent


@dataclass(frozen=True, eq=False, repr=False)
class Chain:
    """Nested like `Tables`: a node has choices, a choice has outcomes, and an outcome has *edges*,
    one for each percept. The outcomes before `first_outcome[0]` are the first states.

    A node has no choices if the episode has ended, or if the listing stopped there.
    """

    world: Environment
    mind: Mind
    states: list[Any]  # of each node
    memories: list[Any]  # of each node, once it has taken in the percept
    ended: Mask
    first_choice: NDArray[np.int64]
    action: NDArray[np.int32]  # of each choice, as a position in world.actions
    first_outcome: NDArray[np.int64]
    first_edge: NDArray[np.int64]
    next_node: NDArray[np.int32]  # of each edge
    action_probability: NDArray[Any]  # these four hold floats, or objects if any is a formula
    probability: NDArray[Any]  # of each outcome
    reward: NDArray[Any]
    percept_probability: NDArray[Any]  # of each edge

    __shared__ = True

    @property
    def symbolic(self) -> bool:
        return self.reward.dtype == object

    @cached_property
    def bounds(self) -> NDArray[np.int64]:
        """Where each node's edges begin. Those before the first node's lead to the first nodes."""
        return self.first_edge[self.first_outcome[self.first_choice]]

    @property
    def start(self) -> NDArray[np.int32]:
        return self.next_node[: self.bounds[0]]

    @property
    def start_probability(self) -> NDArray[Any]:
        return self.edges[0][: self.bounds[0]]

    @cached_property
    def edges(self) -> tuple[NDArray[Any], NDArray[Any]]:
        """Each edge's probability through all three stages, and its reward."""
        stages = self.action_probability, self.probability, self.percept_probability
        return self.edge_probability(*stages), repeated(self.reward, self.first_edge)

    def edge_probability(self, action: Any, outcome: Any, percept: Any) -> NDArray[Any]:
        chosen = repeated(np.r_[1, action], np.r_[0, self.first_outcome])
        return np.asarray(repeated(chosen * outcome, self.first_edge) * percept)

    @cached_property
    def process(self) -> Process:
        """The undiscounted chain, for the solvers. Formulas are replaced by even odds."""
        first, live = self.bounds[0], np.diff(self.bounds) > 0
        chance, reward = (column[first:] for column in self.edges)
        if self.symbolic:
            chance, reward = np.ones(len(chance)), np.zeros(len(reward))
        process = Process(
            np.r_[0, np.cumsum(live)].astype(np.uint32),
            np.r_[0, self.bounds[1:][live] - first].astype(np.uint32),
            self.next_node[first:].view(np.uint32),
            chance,
            np.empty(0),
            1.0,
        )
        return process.paying(process.expected(reward))

    def episode(self, edges: Sequence[int]) -> Episode:
        """The episode that follows some edges, of which the first is one of the start's."""
        world, agent, steps = self.world, self.mind.agent, list[Step]()
        taken = np.searchsorted(self.first_edge, edges, side="right") - 1
        choices = np.searchsorted(self.first_outcome, taken, side="right") - 1
        nodes = self.next_node[list(edges)]
        for time, (node, after) in enumerate(pairwise(nodes)):
            state, agent.memory = self.states[node], self.memories[node]
            percepts = outcomes(sensor(world)(state, steps[-1].action if steps else None))
            percept = percepts[edges[time] - self.first_edge[taken[time]]][0]
            action = world.actions[self.action[choices[time + 1]]]
            reason = self.mind.decide(agent.memory, world.legal(state))[1]
            reward = self.reward.item(taken[time + 1])
            steps.append(
                Step(state, percept, action, reward, self.states[after], reason, agent.belief)
            )
        score = sum((world.discount**time * step.reward for time, step in enumerate(steps)), 0.0)
        last = self.states[nodes[-1]]
        return Episode(world, self.mind.name, score, len(steps), world.terminal(last), last, steps)


def closed_loop(
    world: Environment,
    agent: Any,
    steps: int | None = None,
    *,
    start: Any = None,
    until: Callable[[Any], bool] | None = None,
    max_states: int = MAX_STATES,
    max_transitions: int = MAX_TRANSITIONS,
) -> Chain:
    """List the nodes that can be reached within the steps, going no further where `until` holds.

    Raises `NotExactError` if the agent or the world can only be sampled.
    """
    require_rules(world, "Exact analysis")
    require_steps(steps)
    return examine(
        world,
        as_agent(agent),
        steps,
        lambda mind: _list(world, mind, steps, start, until, max_states, max_transitions),
        lambda chain: (chain.states, chain.next_node.tobytes(), [*map(list, chain.edges)]),
    )


def _list(
    world: Environment,
    mind: Mind,
    steps: int | None,
    start: Any,
    until: Callable[[Any], bool] | None,
    max_states: int,
    max_transitions: int,
) -> Chain:
    def reaction(percept: Any) -> Any:
        memory = mind.agent.remember(mind.first, None, percept)
        return mind.agent.decide(memory, world.actions)[0]

    agent = reaction if isinstance(mind.agent, SimpleReflexAgent) else None
    audit, notes = Audit(world), Notes(world, [until] if until else [], agent)
    with notes.taken(values(start)), progress("Listing states") as advance:
        lister = _Lister(world, mind, until)
        lister.last_step = steps == 0
        lister.add(world.start() if start is None else start, None, mind.first, None)
        states, done, level, level_end, held = lister.states, 0, 0, len(lister.states), 0
        while done < len(states) and level != steps:
            batch = range(done, min(done + BATCH, level_end))
            audit.note(states[done : batch.stop])
            lister.last_step = level + 1 == steps
            try:
                lister.expand(batch)
            except NotExactError:
                audit.finish(alone=False)  # it may have been the world that drew a number
                raise
            if done.bit_length() < batch.stop.bit_length() and done > BATCH:
                audit.finish(alone=False)  # an impure agent should not first use up the budget
                mind.check()
            done = batch.stop
            if done == level_end:
                level, level_end = level + 1, len(states)
            work = len(lister.next_node) + mind.effort
            require_room(len(states), max_states, work, max_transitions)
            if (held := held + len(batch) * _size(lister.memories[done - 1])) > MAX_MEMORY:
                raise NotExactError(
                    f"The memory of {mind.name} keeps growing, and its values fill a gigabyte; "
                    "let it forget, give fewer steps, or sample it with simulate or compare."
                )
            advance(len(batch))
        chain = lister.chain()
        audit.finish(alone=False)
    return chain


class _Lister:
    def __init__(self, world: Environment, mind: Mind, until: Callable[[Any], bool] | None) -> None:
        self.world, self.mind, self.until = world, mind, until
        self.index: dict[Any, int] = {}
        self.states: list[Any] = []
        self.memories: list[Any] = []
        self.ended = bytearray()
        self.first_choice, self.first_edge = array("q", [0]), array("q", [0])
        self.first_outcome, self.action, self.next_node = array("q"), array("i"), array("i")
        self.numbers: tuple[list[Any], ...] = [], [], [], []  # as in the last fields of Chain
        self.arrivals: dict[Any, Any] = {}
        self.last_step = False
        self.sense, self.by_action = sensor(world), world.percept_takes_action

    def expand(self, nodes: range) -> None:
        world, mind, until = self.world, self.mind, self.until
        for node in nodes:
            state, memory = self.states[node], self.memories[node]
            if not (self.ended[node] or (until and until(state))):
                try:
                    chosen, _ = mind.decide(memory, world.legal(state))
                except (AttributeError, TypeError) as error:
                    if mind.reflex:
                        require_read_well(mind.agent, world, memory, error)
                    raise
                for action, p in chosen:
                    self.action.append(mind.position[action])
                    self.numbers[0].append(p)
                    self.add(world.transition(state, action), state, memory, action)
            self.first_choice.append(len(self.action))

    def add(self, result: Any, before: Any, memory: Any, action: Any) -> None:
        """Add the outcomes of one choice or, if there is no state `before`, of the start."""
        _, chances, rewards, percept_chances = self.numbers
        reward, reflex, next_node = self.world.reward, self.mind.reflex, self.next_node
        for state, p in result.outcomes if isinstance(result, Distribution) else ((result, 1),):
            try:
                arrival = self.arrivals.get(state)
            except TypeError:
                arrival = None
            if arrival is None:
                method = "start" if before is None else "transition"
                require_state(state, f"{name_of(self.world)}.{method}")
                arrival = self.arrive(state, memory, action)
                if reflex and not self.by_action:  # then the way there makes no difference
                    self.arrivals[state] = arrival
            for node, q in arrival:
                next_node.append(node)
                percept_chances.append(q)
            self.first_edge.append(len(next_node))
            chances.append(p)
            rewards.append(0 if before is None else reward(before, action, state))
        self.first_outcome.append(len(chances))

    def arrive(self, state: Any, memory: Any, action: Any) -> list[tuple[int, Any]]:
        """The nodes that the percepts of a state lead to, each with its probability."""
        if self.world.terminal(state):
            return [(self.number(state, None, True), 1)]
        if self.last_step and not self.mind.reflex:  # a run would not show it this percept either
            return [(self.number(state, None, False), 1)]
        arrival = []
        for percept, q in outcomes(self.sense(state, action)):
            try:
                updated = self.mind.remember(memory, action, percept)
            except (AttributeError, TypeError) as error:
                require_read_well(self.mind.agent, self.world, percept, error)
                raise
            arrival.append((self.number(state, updated, False), q))
        return arrival

    def number(self, state: Any, memory: Any, ended: bool) -> int:
        key = state, hashable(memory) if self.mind.reflex else memory
        node = self.index.setdefault(key, len(self.states))
        if node == len(self.states):
            self.states.append(state)
            self.memories.append(memory)
            self.ended.append(bool(ended))
        return node

    def chain(self) -> Chain:
        self.first_choice.extend(
            [len(self.action)] * (len(self.states) + 1 - len(self.first_choice))
        )
        name = name_of(self.world)
        sources = self.mind.name, f"{name}.transition", f"{name}.reward", f"{name}.percept"
        try:
            numbers = [np.asarray(column) for column in map(as_floats, self.numbers, sources)]
        except SymbolError:
            numbers = [np.array(column, object) for column in self.numbers]
        shape = self.first_choice, self.action, self.first_outcome, self.first_edge, self.next_node
        arrays: list[Any] = [np.array(self.ended, bool), *map(np.asarray, shape), *numbers]
        return Chain(self.world, self.mind, self.states, self.memories, *arrays)


def _size(memory: Any) -> int:
    """Roughly the bytes that a memory takes, counting its parts but not theirs."""
    parts = memory[:8] if isinstance(memory, tuple) else getattr(memory, "__dict__", {}).values()
    return sys.getsizeof(memory) + max(map(sys.getsizeof, parts), default=0)
