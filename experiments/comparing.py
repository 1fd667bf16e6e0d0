"""Several agents in one world, on the same starts and the same luck."""

from pathlib import Path
from typing import Any

from peaslab.agents.base import admit, as_agent
from peaslab.common import AgentError
from peaslab.common.checks import require_counts
from peaslab.environments.worlds import require_world
from peaslab.experiments.sweeps import sweeping
from peaslab.experiments.sweeps.cells import Cell
from peaslab.experiments.sweeps.designs import first_states, named
from peaslab.experiments.sweeps.results import Results


def compare(
    world: Any,
    agents: Any,
    episodes: int = 1000,
    steps: int | None = 100,
    seed: int = 0,
    *,
    starts: Any = None,
    metrics: sweeping.Metrics | None = None,
    jobs: int = 1,
    cluster: Any = None,
    file: str | Path | None = None,
    timeout: float | None = sweeping.TIMEOUT,
    compiled: bool | None = None,
) -> Results:
    """Score a dict or a list of agents on the same episodes. The options are those of `sweep`.

    An agent that raises fails alone, in `.failures`. If they all do, the first error is raised.
    """
    require_world(world)
    agents, firsts = named(agents, "agent"), first_states(world, starts)
    require_counts(episodes=episodes)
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
        )
        for name, agent in agents.items()
    ]
    results = sweeping.run(cells, jobs, cluster, file, {})
    if len(results.failures) == len(cells):
        raise results.outcomes[0].error or AgentError(str(results.failures[0]))
    return sweeping.warn_of_failures(results)
