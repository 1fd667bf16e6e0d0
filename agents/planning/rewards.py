"""Letting an agent that plans from the rules draw conclusions from its rewards too."""

from typing import Any

from peaslab.agents.core.contract import Agent
from peaslab.agents.isolation.snapshots import Cache
from peaslab.environments.core.worlds import name_of
from peaslab.environments.derived.visible_rewards import Paid, VisibleRewards
from peaslab.probability.streams import Stream


class LearnsFromRewards(Agent):
    """Runs `agent` as if each reward were a part of the next percept.

    In a world such as a bandit, only the rewards tell what is hidden. An agent that is given the
    rules leaves them out of its belief, unless it is wrapped in this.
    """

    def __init__(self, agent: Agent) -> None:
        self.agent, self.name, self._worlds = agent, name_of(agent), Cache()

    def begin(self, world: Any, steps: int | None, rng: Stream) -> None:
        super().begin(world, steps, rng)
        if id(world) not in self._worlds:  # one for the whole run, so that it is solved only once
            self._worlds[id(world)] = VisibleRewards(world)
        self.reward: float | None = None
        self.agent.begin(self._worlds[id(world)], steps, rng)

    def act(self, percept: Any) -> Any:
        return self.agent.act(Paid(percept, self.reward))

    def learn(
        self, percept: Any, action: Any, reward: float, next_percept: Any, terminated: bool
    ) -> None:
        self.reward = reward
