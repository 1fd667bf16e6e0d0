"""The agent that is likeliest to reach one kind of state without first meeting another.

The question is put as a world that pays 1 for success, so the ordinary solvers can answer it.
"""

import copy
from collections.abc import Callable, Sequence
from enum import Enum
from typing import Any

import numpy as np

from peaslab.agents.core.contract import PureAgent
from peaslab.agents.mdp.tuned.process import Process
from peaslab.common import AgentError
from peaslab.environments.core.contract import Environment, defines, sensor
from peaslab.environments.core.worlds import name_of
from peaslab.environments.derived.tables import observable
from peaslab.experiments.exact.certainty import sure_agent, sure_policy
from peaslab.experiments.exact.optima import Optimum
from peaslab.experiments.exact.optimal_agent import OptimalAgent
from peaslab.probability.distributions import Distribution, outcomes

Test = Callable[[Any], bool]


class Fate(Enum):
    WON = "won"
    LOST = "lost"
    OVER = "over"  # what an agent remembers after either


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

    def chance(self, score: float) -> float:
        """The probability of the goal, or else of what is bad, for an agent with this score."""
        fate, sign = (Fate.WON, 1) if self.is_goal else (Fate.LOST, -1)
        unpaid = sum(float(p) for state, p in outcomes(self.start()) if state is fate)
        return min(max(0.0, unpaid + sign * score), 1.0)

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


class QuestAgent(PureAgent):
    """Puts a quest's agent in the real world, which may go on after the quest is over."""

    name = "the best agent"

    def __init__(self, inner: PureAgent) -> None:
        self.inner = inner

    def first_memory(self, world: Any, steps: int | None) -> Any:
        return self.inner.first_memory(world, steps)

    def remember(self, memory: Any, last_action: Any, percept: Any) -> Any:
        try:
            return (
                memory if memory is Fate.OVER else self.inner.remember(memory, last_action, percept)
            )
        except AgentError:  # it planned for every percept that can come before the quest is over
            return Fate.OVER

    def decide(self, memory: Any, legal: Sequence[Any]) -> tuple[Any, Any]:
        if memory is not Fate.OVER:
            action, reason = self.inner.decide(memory, legal)
            if all(each in legal for each, _ in outcomes(action)):
                return action, reason
        return legal[0], "the question is settled, so any action will do"


def quest(world: Environment, bad: Test, goal: Test | None, start: Any) -> Quest:
    return (SensedQuest if defines(world, "percept") else Quest)(world, bad, goal, start)


def unfailing(question: Quest, best: Optimum) -> QuestAgent | None:
    """An agent that succeeds with probability 1, if there is one. `best` is the quest's optimum."""
    to_reach, tables = question.is_goal is not None, best.tables
    fate = Fate.WON if to_reach else Fate.LOST
    fated = np.array([state is fate for state in tables.states])
    sure, policy = sure_policy(Process.of(tables), fated, to_reach, best.steps)
    if not sure[tables.start].all():  # not even for an agent that sees everything
        return None
    if not observable(tables):
        agent = sure_agent(question, fate, to_reach, best.steps)
        return None if agent is None else QuestAgent(agent)
    solution = copy.copy(best.agent.solution)
    solution.policy, solution.settled = policy, 0
    return QuestAgent(OptimalAgent(solution, sees_state=True))
