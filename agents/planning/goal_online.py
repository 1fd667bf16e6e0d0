"""The goal-based agent for unknown ground. Its algorithm is in `agents/search/online.py`."""

from collections.abc import Callable
from functools import partial
from typing import Any

from peaslab.agents.core.contract import Agent
from peaslab.agents.isolation.snapshots import Cache
from peaslab.agents.isolation.steadiness import Guard
from peaslab.agents.search.online import Explorer, certain_result
from peaslab.agents.search.plans import require_goal
from peaslab.common import AgentError
from peaslab.common.text import number
from peaslab.environments.core.contract import defines
from peaslab.environments.core.mistakes import require_heuristic
from peaslab.environments.core.worlds import name_of
from peaslab.probability.streams import Stream


class LRTAStarAgent(Agent):
    """Walks to the goal without a map, by learning real-time A*.

    It sees the state, its legal actions and what each step cost. `heuristic` replaces the world's.
    Every episode starts afresh; `lrta_star` shows what is learned over many walks.
    """

    def __init__(self, heuristic: Callable[[Any], float] | None = None) -> None:
        require_heuristic(heuristic)
        self.heuristic = heuristic

    def begin(self, world: Any, steps: int | None, rng: Stream) -> None:
        super().begin(world, steps, rng)
        require_goal(world, None, "LRTAStarAgent")
        if defines(world, "percept"):
            raise AgentError(
                f"LRTAStarAgent must see the whole state, but {name_of(world)} has a percept "
                "method; use GoalBasedAgent, which keeps a belief."
            )
        self.world, self.explorer = world, Explorer(self.heuristic or world.heuristic)
        self._guard = Cache(guard=Guard(world))
        self.last: tuple[Any, Any] | None = None

    def act(self, percept: Any) -> Any:
        explorer, legal = self.explorer, self.legal_actions()
        if self.last:
            if self.last not in explorer.results:
                self._guard["guard"].run(partial(certain_result, self.world, *self.last))
            explorer.observe(*self.last, percept, self.world.cost(*self.last, percept))
        if self.world.goal(percept):  # in a world that goes on, look for a way to stay
            stays = (
                a for a in legal if explorer.results.get((percept, a), [percept])[0] == percept
            )
            action, self.reason = next(stays, legal[0]), "the goal is reached"
        else:
            before, action = explorer.estimate(percept), explorer.choose(percept, legal)
            cost, tried = explorer.cost_by(percept, action), (percept, action) in explorer.results
            self.reason = (
                f"{'tried' if tried else 'untried'}, and may reach the goal for {number(cost)}"
            )
            if cost > before:
                self.reason += f"; the estimate here rises from {number(before)}"
        self.last = percept, action
        return action
