"""An experiment in one call: worlds × parameters × agents × seeds."""

import itertools
import platform
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cache
from importlib.metadata import version
from numbers import Integral
from pathlib import Path
from typing import Any

from peaslab.agents.core.contract import learns
from peaslab.common import InputError, brief
from peaslab.common.checks import require_counts, require_positive
from peaslab.environments.core.worlds import named
from peaslab.experiments.measures import CurveKind
from peaslab.experiments.running.limits import may_end
from peaslab.experiments.running.loop import StepLimit, step_limit
from peaslab.experiments.sweeps.batches import MEASURES
from peaslab.experiments.sweeps.cells import Cell
from peaslab.experiments.sweeps.designs import combinations, first_states
from peaslab.experiments.sweeps.results import Results
from peaslab.experiments.sweeps.scheduling import run_cells
from peaslab.experiments.sweeps.terms import on_the_same_terms
from peaslab.experiments.training import MAX_EPISODES, hooks_of, is_learner
from peaslab.probability.streams import episode_key

TIMEOUT = 300.0  # seconds for one episode, with the planning that an agent does before its first
TRAININGS = 10
MAX_CELLS = 1_000_000
RESERVED = {
    *("world", "agent", "other", "seed", "episode", "start", *MEASURES, "error"),
    *("mean", "low", "high", "episodes", "exact", "regret", "failed"),
}

Metrics = Mapping[str, Callable[..., Any]]


def sweep(
    worlds: Any,
    agents: Any,
    parameters: Mapping[str, Any] | None = None,
    *,
    settings: Mapping[str, Any] | None = None,
    seeds: int | Iterable[int] | None = None,
    episodes: int = 100,
    steps: StepLimit = "auto",
    train: int | Iterable[int] = 0,
    curve: str = "score",
    by: str = "episode",
    starts: Any = None,
    metrics: Metrics | None = None,
    jobs: int = 1,
    cluster: Any = None,
    file: str | Path | None = None,
    timeout: float | None = TIMEOUT,
    compiled: bool | None = None,
    exact: bool = True,
) -> Results:
    """Run every agent in every world, for each combination of the parameters and each seed.

    - `worlds`, `agents`: one, a list, or a dict by name. Each is an object, a class, a function
      that makes one, or a name from `peaslab list`.
    - `parameters`: a dict from each option's name to the values to try. An option goes to the world
      if the world has it, and otherwise to every agent that has it. To choose, put a name in front,
      as in `world.seed`, `agent.discount` or `learner.epsilon`.
    - `settings`: a dict of options with one fixed value, which are passed on in the same way.
    - `seeds`: how many random seeds, or a list of them. The default is 1, or 10 if a learner is
      trained, because each training makes a different agent.
    - `episodes`: how many to score for each seed, and for each start if `starts` is given.
    - `steps`: the step limit of an episode, as in `simulate`.
    - `train`: for how many episodes each learner trains before it is scored. A list is swept like a
      parameter. Without `train`, a learner begins every episode untrained.
    - `curve`, `by`: what the learning curve measures, as in the function `train`.
    - `starts`: "all" to use every start, weighted by its probability, or a list of states, which
      are weighted equally.
    - `metrics`: a dict of named functions, each from an `Episode` to a number.
    - `jobs`: the number of processes, or -1 for one on each core.
    - `cluster`: a Dask client, or the address of its scheduler.
    - `file`: where to keep the results, so that the same call later runs only what is missing.
    - `timeout`: an episode that takes more seconds than this fails.
    - `compiled`: True demands the compiled path, and False turns it off.
    - `exact`: whether to check each interval against the exact score, when that is quick to do.
    """
    parameters, settings, metrics = parameters or {}, settings or {}, metrics or {}
    _require_columns(parameters, metrics)
    require_counts(episodes=episodes)
    kind = CurveKind(curve, by)
    if isinstance(train, Iterable):
        parameters = {**parameters, "train": train}
    chosen, seeds = (
        seeds is not None,
        _seeds((TRAININGS if "train" in parameters or train else 1) if seeds is None else seeds),
    )
    worlds, agents = named(worlds, "world"), named(agents, "agent")
    cells: list[Cell] = []
    shared = metrics, timeout, compiled, kind
    for labels, world, agent_for in combinations(worlds, agents, parameters, settings):
        firsts, limit = first_states(world, starts), step_limit(world, steps)
        trainings = labels.get("train", train)
        require_counts(0, train=trainings)
        count = episodes * (len(firsts) or 1)
        if len(cells) + len(seeds) > MAX_CELLS:
            raise InputError(f"A sweep can have at most {MAX_CELLS:,} cells; split this one.")
        is_trained = trainings and is_learner(agent_for(0))
        for seed in seeds:  # each training starts from a learner of its own
            agent = agent_for(seed if is_trained else 0)
            cells.append(Cell(labels, world, agent, seed, count, limit, trainings, firsts, *shared))
    if not chosen and not any(cell.trains for cell in cells):
        cells = [cell for cell in cells if cell.seed == 0]
    # An agent that is not trained has one exact score, whatever the seed.
    cells = [replace(c, exact=exact and (c.trains or c.seed == seeds[0])) for c in cells]
    cells, exploring = on_the_same_terms(cells)
    about = {
        "exploring": exploring,
        "parameters": list(parameters),
        "settings": {k: brief(v, 1000) for k, v in settings.items()},
        "curves": {c.labels["agent"]: [*kind.labels(hooks_of(c.agent))] for c in cells if c.trains},
        "curve": [curve, by],
        "untrained": sorted({c.labels["agent"] for c in cells if not c.train and learns(c.agent)}),
    }
    return warn_of_failures(run(cells, jobs, cluster, file, about))


def run(
    cells: Sequence[Cell], jobs: int, cluster: Any, file: str | Path | None, about: dict[str, Any]
) -> Results:
    """The results of cells that share their metrics and timeout."""
    first = cells[0]
    _require_columns({}, first.metrics)
    seeds = list(dict.fromkeys(cell.seed for cell in cells))
    for seed in seeds:
        episode_key(seed)
    if first.compiled and first.metrics:
        raise InputError("A metric needs each episode's steps, in Python; leave out compiled.")
    if first.timeout is not None:
        require_positive(timeout=first.timeout)
    if sum(cell.episodes + cell.train for cell in cells) > MAX_EPISODES:
        raise InputError(
            f"An experiment can have at most {MAX_EPISODES:,} episodes; split this one."
        )
    if jobs == -1:
        import joblib

        jobs = joblib.cpu_count()
    require_counts(jobs=jobs)
    steps = list(dict.fromkeys(None if c.steps is None else int(c.steps) for c in cells))
    train = max((int(cell.train) for cell in cells if cell.trains), default=0)
    about = about | {"seeds": list(map(int, seeds)), "steps": steps, "train": train}
    about["may_end"] = any(may_end(cell.world) for cell in cells)
    about["versions"] = dict(_versions())
    return Results(run_cells(cells, jobs, cluster, file, about), about)


def warn_of_failures(results: Results) -> Results:
    if failures := results.failures:
        cells = f"{len(failures)} of {len(results.outcomes)} cells"
        warnings.warn(f"{cells} have no score; see .failures. {failures[0]}", stacklevel=3)
    return results


@cache
def _versions() -> dict[str, str]:
    return {"python": platform.python_version()} | {
        name: version(name) for name in ("peaslab", "numpy")
    }


def _seeds(seeds: Any) -> list[int]:
    if not isinstance(seeds, Iterable):
        require_counts(seeds=seeds)
        seeds = range(seeds)
    listed = list(itertools.islice(seeds, MAX_CELLS + 1))  # one too many is enough to be refused
    whole = all(isinstance(seed, Integral) for seed in listed)
    if not listed or not whole or len(set(listed)) < len(listed):
        raise InputError(f"seeds must be a count, or different whole numbers, not {brief(seeds)}.")
    return [int(seed) for seed in listed]


def _require_columns(parameters: Any, metrics: Any) -> None:
    for kind, given in (("parameters", parameters), ("metrics", metrics)):
        if not isinstance(given, Mapping) or not all(isinstance(name, str) for name in given):
            raise InputError(f"{kind} must be a dict by name, not {brief(given)}.")
    for name in parameters:
        if name in RESERVED:
            raise InputError(
                f"The results have a column {name!r}; write world.{name} or agent.{name}."
            )
    for name, metric in metrics.items():
        if name in RESERVED or name in parameters:
            raise InputError(f"The results have a column {name!r}; give the metric another name.")
        if not callable(metric):
            raise InputError(f"The metric {name!r} must be a function of an episode.")
