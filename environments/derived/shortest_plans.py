"""Every shortest plan in a world without chance, for counting the answers to a riddle."""

from collections.abc import Iterator
from typing import Any

from peaslab.common import BudgetError
from peaslab.environments.core.contract import Environment

MAX_STEPS = 2_000_000


def shortest_plans(world: Environment, max_steps: int = MAX_STEPS) -> Iterator[tuple[Any, ...]]:
    """Search breadth first, keeping every way into each state, then walk back from the goals."""
    start, spent = world.start(), 0

    def spend() -> None:
        nonlocal spent
        if (spent := spent + 1) > max_steps:
            raise BudgetError("The search for plans", max_steps, "steps", "max_steps")

    ways_in: dict[Any, list[tuple[Any, Any]]] = {start: []}
    layer = [] if world.hopeless(start) else [start]
    while layer and not any(map(world.goal, layer)):
        reached: dict[Any, list[tuple[Any, Any]]] = {}
        for state in layer:
            for action in () if world.terminal(state) else world.legal(state):
                spend()
                if (after := world.transition(state, action)) not in ways_in:
                    reached.setdefault(after, []).append((state, action))
        ways_in |= reached
        layer = list(reached)

    # Each entry is a state and the actions after it, linked so that plans share their endings.
    stack: list[tuple[Any, Any]] = [(state, None) for state in reversed(layer) if world.goal(state)]
    while stack:
        spend()
        state, later = stack.pop()
        stack += [(before, (action, later)) for before, action in reversed(ways_in[state])]
        if state == start:
            plan = []
            while later:
                action, later = later
                plan.append(action)
            yield tuple(plan)
