"""Several agents in one world, on the same starts and the same luck."""

from typing import Any

from peaslab.experiments.sweeps.cells import Cell, run_batch
from peaslab.experiments.sweeps.results import Outcome, Results


def compare(
    world: Any,
    agents: Any,
    episodes: int = 1000,
    steps: int | None = 100,
    seed: int = 0,
    *,
    jobs: int = 1,
) -> Results:
    """Run each of a dict of agents for the same episodes."""
    outcomes = []
    for name, agent in agents.items():
        batch = run_batch(Cell({"agent": name}, world, agent, seed, episodes, steps), 0, episodes)
        outcomes.append(Outcome({"agent": name}, seed, batch.columns, failure=batch.failure))
    return Results(outcomes)
