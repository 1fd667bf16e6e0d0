"""Faults that raise no error: reward loops, unreachable goals, idle rules, high heuristics."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from peaslab.agents.isolation.purity import steady_tables
from peaslab.agents.mdp import RewardLoopError, solve
from peaslab.agents.mdp.solution import show_cycle
from peaslab.agents.mdp.tuned.graphs import ways_to
from peaslab.agents.mdp.tuned.process import Process
from peaslab.common import brief
from peaslab.common.text import number, printable
from peaslab.environments.core.contract import Environment, defines
from peaslab.environments.derived.tables import MAX_STATES, Tables
from peaslab.experiments.exact.chains import Chain, closed_loop
from peaslab.probability.distributions import Distribution


class Finding(NamedTuple):
    kind: str
    message: str
    witness: Any

    def __str__(self) -> str:
        return printable(self.message)


class RewardLoop(NamedTuple):
    cycle: list[tuple[Any, Any]]  # of (state, action)
    discount: float | None  # above which the best policy may never end the episode


class Overestimate(NamedTuple):
    state: Any
    heuristic: float
    cost: float


def diagnose(
    world: Environment, agent: Any = None, steps: int | None = None, *, max_states: int = MAX_STATES
) -> list[Finding]:
    """What is probably a mistake in a world or, within `steps`, in an agent's rules.

    >>> from peaslab.environments import ParkingLot
    >>> diagnose(ParkingLot(preset="book"))[0].witness.discount
    0.8
    """
    findings = list(world_findings(steady_tables(world, max_states=max_states)))
    if agent is not None:
        findings += idle_rules(closed_loop(world, agent, steps, max_states=max_states))
    return findings


def world_findings(tables: Tables) -> Iterator[Finding]:
    world, process = tables.world, Process.of(tables)
    if not process.live.all():  # in a world with no end, earning for ever is the whole idea
        yield from _reward_loop(tables)
    goals = np.fromiter(map(world.goal, tables.states), bool)
    if defines(world, "goal"):
        if len(stuck := tables.start[~ways_to(process, goals).reaches[tables.start]]):
            state = tables.states[stuck[0]]
            message = f"No actions lead to the goal from the start {brief(state)}."
            yield Finding("unreachable goal", message, state)
        if defines(world, "heuristic") and goals.any():
            yield from _overestimate(tables, np.flatnonzero(goals).tolist())
    elif defines(world, "terminal") and process.live.all():
        message = f"No actions lead to a terminal state from the start {brief(tables.states[0])}."
        yield Finding("unreachable goal", message, tables.states[0])


def idle_rules(chain: Chain) -> Iterator[Finding]:
    met = {
        id(memory): memory
        for memory, live in zip(chain.memories, chain.process.live, strict=True)
        if live
    }
    fired = {id(reason) for _, reason in chain.mind.decisions.values()}
    rules = getattr(chain.mind.agent, "rules", ())
    for rule in rules if isinstance(rules, tuple) else ():
        if id(rule) not in fired:
            why = "its condition is never true here"
            for memory in met.values():
                if _matches(rule, memory):
                    winner = next(other for other in rules if other.condition(memory))
                    why = f"an earlier rule, such as {winner.name!r}, always matches first"
                    break
            message = f"The rule {rule.name!r} of {chain.mind.name} never fires: {why}."
            yield Finding("rule never fires", message, rule.name)


def _matches(rule: Any, memory: Any) -> bool:
    try:
        return bool(rule.condition(memory))
    except Exception:  # a condition may count on the earlier rules having been tried first
        return False


def _reward_loop(tables: Tables) -> Iterator[Finding]:
    try:
        solve(tables, discount=1)
    except RewardLoopError as error:
        if error.pays:
            loop = RewardLoop(error.cycle, _patience(tables))
            message = f"There is a reward loop: {show_cycle(error.cycle)}."
            if loop.discount is not None:
                fate = "may never end" if _ending(tables, loop.discount + 2e-6) else "never ends"
                message += (
                    f" Above a discount of {loop.discount:g}, the best policy {fate} the episode."
                )
            yield Finding("reward loop", message, loop)


def _patience(tables: Tables) -> float | None:
    """The discount at which circling overtakes finishing, by bisection, to six decimals."""
    low, high = 0.0, 1 - 1e-5
    if _ending(tables, high) == "always":
        return None
    while high - low > 2e-7:
        middle = (low + high) / 2
        low, high = (middle, high) if _ending(tables, middle) == "always" else (low, middle)
    return round((low + high) / 2, 6)


def _ending(tables: Tables, discount: float) -> str | None:
    """Whether the best policy ends the episode "always", "sometimes", or not at all."""
    solution = solve(tables, discount=discount)
    chain = solution.process.following(solution.policy)
    can_end = ways_to(chain, ~chain.live).reaches
    if not ways_to(chain, ~can_end).reaches[tables.start].any():
        return "always"
    return "sometimes" if can_end[tables.start].any() else None


def _overestimate(tables: Tables, goals: list[int]) -> Iterator[Finding]:
    """Compare the heuristic with the cheapest plan, which counts on the likeliest outcomes."""
    import networkx

    world, backwards = tables.world, networkx.DiGraph()
    backwards.add_nodes_from(goals)
    for before, state in enumerate(tables.states):
        for action in world.legal(state) if tables.choices(before) else ():
            result = world.transition(state, action)
            after = result.likeliest() if isinstance(result, Distribution) else result
            cost, edge = world.cost(state, action, after), (tables.index[after], before)
            if cost < backwards.get_edge_data(*edge, {}).get("weight", np.inf):
                backwards.add_edge(*edge, weight=cost)
    costs = networkx.multi_source_dijkstra_path_length(backwards, goals)
    guesses = (Overestimate(s := tables.states[n], world.heuristic(s), c) for n, c in costs.items())
    high = [guess for guess in guesses if guess.heuristic > guess.cost * (1 + 1e-9) + 1e-12]
    if high:
        worst = max(high, key=lambda guess: guess.heuristic - guess.cost)
        message = (
            f"The heuristic is too high in {len(high):,} of {len(tables.states):,} states, so A* "
            f"may miss the best plan: it gives {number(worst.heuristic)} in {brief(worst.state)}, "
            f"where the goal costs {number(worst.cost)}."
        )
        yield Finding("heuristic overestimates", message, worst)
