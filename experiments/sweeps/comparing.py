"""Several agents in one world, on the same starts and random numbers."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from traceback import format_exc
from typing import Any

from peaslab.agents.core.contract import PureAgent, admit, learns
from peaslab.agents.isolation.outside import quietly
from peaslab.agents.isolation.purity import steady_tables
from peaslab.agents.learning.adapters import as_agent
from peaslab.common import AgentError, BudgetError, NotExactError
from peaslab.common.checks import require_counts
from peaslab.environments.core.contract import Environment, defines
from peaslab.environments.core.worlds import named, require_world
from peaslab.experiments.running.loop import StepLimit, step_limit
from peaslab.experiments.running.watchdog import Hung, watchdog
from peaslab.experiments.sweeps import sweeping
from peaslab.experiments.sweeps.batches import Failure
from peaslab.experiments.sweeps.cells import Cell
from peaslab.experiments.sweeps.designs import first_states
from peaslab.experiments.sweeps.results import Results

SMALL_WORLD = 20_000  # transitions


def compare(
    world: Any,
    agents: Any,
    episodes: int = 1000,
    steps: StepLimit = "auto",
    seed: int = 0,
    *,
    exact: bool = True,
    starts: Any = None,
    metrics: sweeping.Metrics | None = None,
    jobs: int = 1,
    cluster: Any = None,
    file: str | Path | None = None,
    timeout: float | None = sweeping.TIMEOUT,
    compiled: bool | None = None,
) -> Results:
    """Score a dict or a list of agents on the same episodes. The options are those of `sweep`.

    In a small world, pure agents also get their exact score and regret, unless `exact` is false.
    An agent that raises fails alone, in `.failures`. If they all do, the first error is raised.
    """
    require_world(world)
    agents, firsts = named(agents, "agent"), first_states(world, starts)
    require_counts(episodes=episodes)
    steps = step_limit(world, steps)
    count = episodes * (len(firsts) or 1)
    for agent in agents.values() if world.single_agent else ():
        admit(as_agent(agent), world)
    cells = [
        Cell(
            {"agent": name},
            world,
            agent,
            seed,
            count,
            steps,
            0,
            firsts,
            metrics or {},
            timeout,
            compiled,
            exact=exact and not (isinstance(agent, PureAgent) and not firsts),  # those come below
        )
        for name, agent in agents.items()
    ]
    results = sweeping.run(cells, jobs, cluster, file, {})
    if exact and not firsts and isinstance(world, Environment):
        sound = {o.labels["agent"]: o for o in results.outcomes if not o.failure}

        def fail(name: str, error: Exception) -> None:
            cause = f"In a state that no episode met, {type(error).__name__}: {error}"
            sound[name].failure = Failure({"agent": name}, seed, None, cause, format_exc())
            sound[name].error = error

        if found := _exact(world, {name: agents[name] for name in sound}, steps, timeout, fail):
            for name, own in found.items():
                sound[name].check = sound[name].check._replace(exact=own["exact"])
            unknown = {"exact": None, "regret": None}
            results = replace(results, exact={name: found.get(name, unknown) for name in agents})
        if optima := _both_optima(world, agents, steps, timeout):
            figures = {name: results.exact.get(name, {}) | optima[name] for name in agents}
            results = replace(results, exact=figures)
    if len(results.failures) == len(cells):
        raise results.outcomes[0].error or AgentError(str(results.failures[0]))
    return sweeping.warn_of_failures(results)


def _exact(
    world: Any,
    agents: dict[str, Any],
    steps: int | None,
    timeout: float | None,
    on_fault: Callable[[str, Exception], None],
) -> dict[str, dict[str, Any]]:
    """The exact scores and regrets of the agents that are declared pure, if the world is small."""
    pure = {name: agent for name, agent in agents.items() if isinstance(agent, PureAgent)}
    with suppress(NotExactError, BudgetError, Hung), watchdog(timeout, expendable=False), quietly():
        if pure and steady_tables(world, depth=steps, max_transitions=SMALL_WORLD):
            from peaslab.experiments.exact.optima import exact_if_cheap

            found = exact_if_cheap(world, pure, steps, on_fault=on_fault).items()
            return {name: {"exact": score} | _regret(regret) for name, (score, regret) in found}
    return {}


def _both_optima(
    world: Any, agents: dict[str, Any], steps: int | None, timeout: float | None
) -> dict[str, dict[str, Any]]:
    """Where rewards reveal hidden state, the best that each agent could do with what it hears."""
    hears = {name: learns(as_agent(agent)) for name, agent in agents.items()}
    if not any(hears.values()) or not defines(world, "percept"):
        return {}
    from peaslab.agents.mdp import RewardLoopError
    from peaslab.experiments.exact.optima import optimum

    unknowable = NotExactError, BudgetError, RewardLoopError, Hung
    with suppress(*unknowable), watchdog(timeout, expendable=False), quietly():
        best = optimum(world, steps, max_transitions=SMALL_WORLD, max_work=SMALL_WORLD)
        if heard := best.with_rewards:
            own = {name: heard if hears[name] else best for name in agents}
            return {
                name: {"hears_rewards": hears[name], "optimum": found.summary}
                for name, found in own.items()
            }
    return {}


def _regret(regret: Any) -> dict[str, Any]:
    """A range has columns of its own, so that every column holds numbers."""
    if isinstance(regret, tuple):
        return {"regret": None, "regret_low": regret[0], "regret_high": regret[1]}
    return {"regret": regret}
