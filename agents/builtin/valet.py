"""An agent that must solve a puzzle before it can act."""

from peaslab.agents.core.contract import Decision, because
from peaslab.environments.builtin.puzzles.valet import Forecourt, seating


def solving_valet(percept: Forecourt) -> Decision:
    """Find a seating of every car that fits the rules and the cars parked, and follow it.

    `percept` gives the cars, the rules, and the bays of the cars that are already parked.
    """
    from peaslab.logic.constraints import Model

    grid = seating(percept.cars, percept.rules)
    bays = tuple(grid.categories["car"].values())
    so_far = [car == bay for car, bay in zip(bays, percept.parked, strict=False)]
    plan = Model(grid.model().constraints, so_far).solve(bays).first()
    if plan is None:
        free = min(set(range(1, len(bays) + 1)) - set(percept.parked))
        return because(free, "no seating obeys the rules now, so any bay will do")
    order = ", ".join(car for _, car in sorted(zip(plan, percept.cars, strict=True)))
    return because(plan[len(percept.parked)], f"the seating {order} obeys every rule")
