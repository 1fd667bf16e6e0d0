"""What the goal-based and utility-based agents share: the rules, a belief, and saved work."""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

from peaslab.agents.core.contract import PureAgent, as_decided
from peaslab.agents.isolation.snapshots import Cache
from peaslab.agents.isolation.steadiness import Guard
from peaslab.common import AgentError
from peaslab.environments.core.contract import Environment, require_rules
from peaslab.environments.core.worlds import name_of
from peaslab.environments.derived.beliefs import Tracker
from peaslab.probability.beliefs import Belief

T = TypeVar("T")
MOST_WORLDS = 1_000  # in a world of many agents, each has its own
MOST_SAVED = 200_000  # the states, in beliefs and plans, that one run keeps for its later episodes


class PlanningAgent(PureAgent):
    """An agent that is given the rules of its world, and works out the rest."""

    world: Environment

    def __init__(self) -> None:
        self._by_world = Cache()

    def first_memory(self, world: Any, steps: int | None) -> Any:
        self.world, self.steps = require_rules(world, name_of(self)), steps
        if world.secret:
            raise AgentError(world.secret)
        if (id(world), steps) not in self._by_world:
            if len(self._by_world) >= MOST_WORLDS:
                self._by_world.clear()
            saved = {"tracker": Tracker(world), "guard": Guard(world), "recent": {}, "size": 0}
            self._by_world[id(world), steps] = saved
        return None

    @property
    def _saved(self) -> dict[str, Any]:
        if (id(self.world), self.steps) not in self._by_world:
            self.first_memory(self.world, self.steps)
        return self._by_world[id(self.world), self.steps]  # type: ignore[no-any-return]

    @as_decided
    def act(self, percept: Any) -> Any:
        if not hasattr(self, "world"):
            raise AgentError(
                f"{name_of(self)} needs the rules; run it with simulate, or call begin. "
                "A wrapper must pass begin(world, steps, rng) on to it."
            )
        action = super().act(percept)
        self.expanded = getattr(self.reason, "expanded", 0)
        return action

    @property
    def belief(self) -> Belief | None:
        return getattr(self.memory, "belief", None)

    def believe(self, memory: Any, last_action: Any, percept: Any) -> Belief:
        """The belief in `memory`, updated with `last_action` and the `percept` that followed."""
        tracker, before = self._saved["tracker"], memory.belief if memory else None
        try:
            hash(percept)
        except TypeError:
            return tracker.update(before, last_action, percept)  # type: ignore[no-any-return]
        return self.recall(tracker.update, before, last_action, percept)  # type: ignore[no-any-return]

    def recall(self, function: Callable[..., T], *arguments: Any) -> T:
        """`function(*arguments)`, worked out once for all the episodes of a run."""
        saved, key = self._saved, (function.__name__, *arguments)
        recent: dict[Any, T] = saved["recent"]
        try:
            return recent[key]
        except KeyError:
            pass
        answer: T = saved["guard"].run(partial(function, *arguments))
        saved["size"] += 1 + (len(answer) if hasattr(answer, "__len__") else 0)
        if saved["size"] > MOST_SAVED:
            recent.clear()
            saved["size"] = 0
        recent[key] = answer
        return answer
