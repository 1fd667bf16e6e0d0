"""The agent that is likeliest to reach one kind of state without first meeting another.

The question is put as a world that pays 1 for success, so the ordinary solvers can answer it.
"""

from collections.abc import Callable, Sequence
from enum import Enum
from itertools import count
from typing import Any

import numpy as np

from peaslab.agents.mdp.tuned.graphs import sure_ways_out, ways_out
from peaslab.agents.mdp.tuned.process import Mask, Numbers, Process
from peaslab.common import AgentError, NotExactError
from peaslab.environments.core.contract import Environment, defines, sensor
from peaslab.environments.core.worlds import name_of
from peaslab.experiments.exact.optima import OptimalAgent, optimum
from peaslab.probability.beliefs import Belief
from peaslab.probability.distributions import Distribution, outcomes

Test = Callable[[Any], bool]


class Fate(Enum):
    WON = "won"
    LOST = "lost"


class Quest(Environment):
    """A world in which a state that settles the question is replaced by a `Fate`, for good.

    With no `goal`, the aim is only to avoid what is `bad`, and meeting that pays -1.
    """

    def __init__(self, world: Environment, bad: Test, goal: Test | None, start: Any) -> None:
        self.world, self.actions, self.name = world, world.actions, name_of(world)
        self.is_bad, self.is_goal, self.first = bad, goal, start

    def start(self) -> Any:
        return self._judged(self.world.start() if self.first is None else self.first)

    def transition(self, state: Any, action: Any) -> Any:
        if isinstance(state, Fate):
            return state
        return self._judged(self.world.transition(state, action))

    def reward(self, state: Any, action: Any, next_state: Any) -> int:
        if isinstance(state, Fate):
            return 0
        return int(next_state is Fate.WON) if self.is_goal else -(next_state is Fate.LOST)

    def legal(self, state: Any) -> Sequence[Any]:
        return self.actions[:1] if isinstance(state, Fate) else self.world.legal(state)

    def _judged(self, result: Any) -> Any:
        if not isinstance(result, Distribution):
            return self._fate(result)
        return Distribution(tuple([(self._fate(state), p) for state, p in outcomes(result)]))

    def _fate(self, state: Any) -> Any:
        if self.is_bad(state):
            return Fate.LOST
        if self.is_goal and self.is_goal(state):
            return Fate.WON
        if self.world.terminal(state):
            return Fate.LOST if self.is_goal else Fate.WON
        return state


class SensedQuest(Quest):
    """Knowing its fate helps no agent, since what it does after that no longer counts."""

    def __init__(self, world: Environment, bad: Test, goal: Test | None, start: Any) -> None:
        super().__init__(world, bad, goal, start)
        self.sense = sensor(world)

    def percept(self, state: Any, action: Any = None) -> Any:
        return state if isinstance(state, Fate) else self.sense(state, action)


def quest(world: Environment, bad: Test, goal: Test | None, start: Any) -> Quest:
    return (SensedQuest if defines(world, "percept") else Quest)(world, bad, goal, start)


class QuestAgent(OptimalAgent):
    """Follows a quest's solution in the real world, which may go on after the quest is over."""

    name = "the best agent"

    def remember(self, memory: Any, last_action: Any, percept: Any) -> Any:
        try:
            return memory and super().remember(memory, last_action, percept)
        except AgentError:
            return None

    def decide(self, memory: Any, legal: Sequence[Any]) -> tuple[Any, Any]:
        if memory and (decision := super().decide(memory, legal))[0] in legal:
            return decision
        return legal[0], "the question is settled, so any action will do"

    def make_sure(self, to_goal: bool) -> bool:
        """Change to a policy that cannot fail, if there is one. Rounding can hide a tiny risk."""
        solution, tables = self.solution, self.solution.tables
        known = [next(iter(s)) if isinstance(s, Belief) else s for s in tables.states]
        won, lost = (np.array([state is fate for state in known]) for fate in Fate)
        find = _sure_to_reach if to_goal else _sure_to_avoid
        sure, policy = find(solution.process, won if to_goal else lost, solution.steps)
        if possible := bool(sure[tables.start].all()):
            solution.policy, solution.settled = policy, 0
        return possible


def best_for(question: Quest, steps: int | None, max_states: int) -> QuestAgent:
    best = optimum(question, steps, max_states=max_states)
    if not best.attainable:
        raise NotExactError(
            "The beliefs are too many to find the best agent; give fewer steps, or an agent."
        )
    return QuestAgent(best.agent.solution, best.agent.sees_state)


def _sure_to_reach(process: Process, won: Mask, steps: int | None) -> tuple[Mask, Numbers]:
    """The states from which some policy wins with probability 1, and that policy."""
    sure, policy = won, process.first_choice[:-1].copy()
    if steps is None:
        going = np.flatnonzero(~won[process.owner])
        sure, safe = sure_ways_out(process.select(going))
        part = process.select(going[safe])
        policy[part.live] = going[safe][ways_out(part).policy[part.live]]
    for _ in range(steps or 0):
        new = np.flatnonzero((process.chances_into(~sure) == 0) & ~sure[process.owner])
        if not len(new):
            break
        policy[process.owner[new]], sure = new, sure | process.with_choice(new)
    return sure, policy


def _sure_to_avoid(process: Process, lost: Mask, steps: int | None) -> tuple[Mask, Numbers]:
    """The states from which some policy never loses, and the policy that is safe for longest."""
    sure, policy = ~lost, process.first_choice[:-1].copy()
    for _ in count() if steps is None else range(steps):
        safe = np.flatnonzero((process.chances_into(~sure) == 0) & sure[process.owner])
        policy[process.owner[safe]] = safe
        before, sure = sure, process.with_choice(safe) | ~(process.live | lost)
        if (sure == before).all():
            break
    return sure, policy
