"""Solving tabulated worlds and agents' chains, and the time that tabulating takes.

Each side starts from its own model, already built, and the peer's time is that of its quickest
setting that gets the right values. Against mdpsolver both work to 1e-6. Against Storm, peaslab
works to its default 1e-9 and Storm to a relative 1e-9. An MDP's policy is timed with its values.
"""

import random
import resource
import sys
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from typing import Any

import numpy as np

from benchmarks.harness import Row, race, timed
from peaslab.agents import RandomAgent
from peaslab.agents.mdp import solve
from peaslab.agents.mdp.tuned.process import Process
from peaslab.environments import Distribution, Environment, GridWorld, Tables, outcomes, tabulate
from peaslab.experiments.exact import optimum
from peaslab.experiments.exact.chains import Chain, closed_loop
from peaslab.experiments.exact.evaluating import chance_of, score_of


def grid(size: int, pits: float = 0.0, **options: Any) -> GridWorld:
    rng = random.Random(size)
    rows = [rng.choices("#-.", (0.1, pits, 0.9 - pits), k=size) for _ in range(size)]
    rows[-1][:3], rows[-2][:3], rows[0][-3:], rows[1][-3:] = "*..", "...", "..+", "..."
    return GridWorld(rows, **options)


class Tangle(Environment):
    """Each action leads to five random states. With no discount, one in a hundred is an exit."""

    actions = (0, 1, 2, 3)

    def __init__(self, size: int, discount: float) -> None:
        rng = np.random.default_rng(size)
        self.targets = rng.integers(size, size=(size, 4, 5)).tolist()
        self.odds = rng.dirichlet(np.ones(5), size=(size, 4)).tolist()
        self.rewards, self.discount = (-rng.random((size, 4))).tolist(), discount

    def start(self) -> int:
        return 0

    def transition(self, state: int, action: int) -> Distribution:
        pairs = zip(self.targets[state][action], self.odds[state][action], strict=True)
        return Distribution(tuple(pairs))

    def reward(self, state: int, action: int, next_state: int) -> Any:
        return self.rewards[state][action]

    def terminal(self, state: int) -> bool:
        return self.discount == 1 and state % 100 == 99


def values_and_policy(tables: Tables, discount: float, tolerance: float = 1e-9) -> Any:
    solution = solve(tables, discount=discount, tolerance=tolerance)
    return solution.values, solution.policy


def against_mdpsolver(job: str, tables: Tables, discount: float, target: float) -> Row:
    import mdpsolver

    process = Process.of(tables)
    ends = process.first_outcome.tolist()
    odds, afters, paid = (
        a.tolist() for a in (tables.probability, tables.next_state, process.reward)
    )
    rewards, chances, columns = [], [], []
    for state in range(process.size):
        choices = tables.choices(state)  # it has no terminal states, so they stay put for nothing
        rewards.append([paid[c] for c in choices] or [0.0])
        chances.append([odds[ends[c] : ends[c + 1]] for c in choices] or [[1.0]])
        columns.append([afters[ends[c] : ends[c + 1]] for c in choices] or [[state]])

    def theirs(**options: Any) -> tuple[float, Any]:
        model = mdpsolver.model()  # a new one, since a solved model starts from its last answer
        model.mdp(discount, rewards, tranMatProbs=chances, tranMatColumns=columns)
        seconds, _ = timed(lambda: model.solve(tolerance=1e-6, **options))
        return seconds, model.getValueVector()

    runs = [theirs(algorithm=name) for name in ("mpi", "vi")]
    return _row(job, "mdpsolver", partial(values_and_policy, tables, discount, 1e-6), runs, target)


def storm_model(process: Process, labels: dict[str, Any], kind: Any) -> Any:
    """A process as Storm takes it: sorted rows, in which a terminal state stays put."""
    import stormpy
    from scipy.sparse import csr_array, vstack

    moves = csr_array(
        (process.probability, process.next_state, process.first_outcome),
        shape=(len(process.reward), process.size),
        copy=True,
    )
    ends = np.flatnonzero(~process.live)
    stays = csr_array(
        (np.ones(len(ends)), ends, np.arange(len(ends) + 1)), (len(ends), process.size)
    )
    owner = np.r_[process.owner, ends]
    order = np.argsort(owner, kind="stable")
    matrix = vstack([moves, stays]).tocsr()[order].tocoo()
    matrix.sum_duplicates()
    grouped = kind is stormpy.models.SparseMdp
    groups = np.searchsorted(owner[order], range(process.size)).tolist() if grouped else []
    builder = stormpy.datastructures.SparseMatrixBuilder[float](has_custom_row_grouping=grouped)
    builder.add_next_values(matrix.row.tolist(), matrix.col.tolist(), matrix.data.tolist(), groups)
    labelling = stormpy.models.StateLabeling(process.size)
    for name, states in {"init": [0], "end": ends, **labels}.items():
        labelling.add_label(name)
        for state in states:
            labelling.add_label_to_state(name, int(state))
    costs = np.r_[-process.reward, np.zeros(len(ends))][order].tolist()  # it wants them positive
    reward = stormpy.models.SparseRewardModel[float](optional_state_action_reward_vector=costs)
    parts = stormpy.models.SparseModelComponents[float](builder.build(), labelling, {"": reward})
    return kind[float](parts)


def storm_runs(model: Any, query: str, sign: int, direct: bool = False) -> list[tuple[float, Any]]:
    """Storm's default, which is sound, its quicker unsound one and, if asked, its sparse LU."""
    import stormpy
    from stormpy import environments

    settings = [environments.sound(), environments.Environment()]
    for setting in settings:
        setting.solver().native().precision = stormpy.Rational("1/1000000000")
        setting.solver().min_max().precision = stormpy.Rational("1/1000000000")
    if direct:  # on a slow chain, its sound default takes minutes
        settings[0].solver().set_linear_equation_solver_type(environments.EquationSolverType.EIGEN)
    check = partial(stormpy.model_checking, model, stormpy.parse_property(query))
    runs = [timed(partial(check, environment=setting)) for setting in settings]
    quick = [setting for setting, run in zip(settings, runs, strict=True) if run[0] < 0.4]
    runs += [timed(partial(check, environment=setting)) for setting in quick]
    return [(seconds, [sign * result.get_value(0)]) for seconds, result in runs]


def _row(
    job: str, peer: str, ours: Any, runs: list[tuple[float, Any]], target: float | None
) -> Row:
    """Beside the peer's quickest run that got the same values."""
    first, answer = timed(ours)
    values = np.atleast_1d(answer[0] if isinstance(answer, tuple) else answer)
    right = [
        time
        for time, got in runs
        if np.allclose(got, values[: len(got)], 1e-6, 0 if peer == "stormpy" else 1e-5)
    ]
    if not right:
        raise AssertionError(f"{job}: we got {values[0]}, {peer} {[got[0] for _, got in runs]}")
    best = min(first, *(timed(ours)[0] for _ in range(5)))
    return Row(job, peer, best, min(right), target, first)


def undiscounted(job: str, tables: Tables, target: float | None) -> Row:
    import stormpy

    model = storm_model(Process.of(tables), {}, stormpy.models.SparseMdp)
    runs = storm_runs(model, 'Rmin=? [F "end"]', -1)
    return _row(job, "stormpy", partial(values_and_policy, tables, 1), runs, target)


def chain_rows(job: str, chain: Chain, direct: bool = False) -> Iterator[Row]:
    import stormpy

    def afresh() -> Chain:
        chain.process.memo.clear()  # so that nothing is kept from the last run
        return chain

    targets = chain.ended & (np.cumsum(chain.ended) % 2 == 1)  # every other way to end
    model = storm_model(chain.process, {"some": np.flatnonzero(targets)}, stormpy.models.SparseDtmc)
    runs = storm_runs(model, 'R=? [F "end"]', -1, direct)
    yield _row(f"Exact score: {job}", "stormpy", lambda: score_of(afresh(), None), runs, 2)
    runs = storm_runs(model, 'P=? [F "some"]', 1, direct)
    yield _row(
        f"Reachability: {job}", "stormpy", lambda: chance_of(afresh(), targets, None), runs, 2
    )


class Lattice(Environment):
    """A square of states with two actions, each of which may go the other's way."""

    actions = ("down", "right")

    def __init__(self, side: int) -> None:
        self.side = side

    def start(self) -> int:
        return 0

    def transition(self, state: int, action: str) -> Any:
        down = state + self.side if state < self.side * (self.side - 1) else state
        right = state + 1 if (state + 1) % self.side else state
        return Distribution(((down, 0.8), (right, 0.2))) if action == "down" else right

    def reward(self, state: int, action: str, next_state: int) -> int:
        return -1 - next_state % 3

    def terminal(self, state: int) -> bool:
        return state == self.side**2 - 1


def cost_of_a_transition(side: int) -> tuple[float, float]:
    """Nanoseconds and bytes, to tabulate and solve. It needs a process of its own."""
    solve(Lattice(250))
    before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    seconds, solution = timed(lambda: solve(Lattice(side)))
    grown = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before
    count = len(solution.tables.next_state)
    return 1e9 * seconds / count, grown * (1 if sys.platform == "darwin" else 1024) / count


def bare_walk(world: Environment) -> int:
    """Call the rules once for every transition, and keep only the states."""
    queue = [world.start()]
    seen = set(queue)
    for state in queue:
        for action in () if world.terminal(state) else world.actions:
            for after, _ in outcomes(world.transition(state, action)):
                world.reward(state, action, after)
                if after not in seen:
                    seen.add(after)
                    queue.append(after)
    return len(queue)


def tabulation_rows() -> Iterator[Row]:
    world, job = grid(200), "Tabulate a slippery 200×200 grid"
    ours, theirs = (lambda: len(tabulate(world).states)), partial(bare_walk, world)
    yield race(job, "only calling its rules", ours, theirs, None, repeat=1)
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        small, large = pool.map(cost_of_a_transition, (707, 1415))
    job, peer = "Tabulate and solve 2,000,000 states: {} a transition", "500,000 states"
    yield Row(job.format("time"), peer, large[0], small[0], 0.7, unit="ns")
    yield Row(job.format("memory"), peer, large[1], small[1], 0.7, unit="B")


def rows() -> Iterator[Row]:
    yield from tabulation_rows()  # first, since a child process inherits its parent's peak memory
    slippery = tabulate(grid(200, step=-1, win=0))
    yield against_mdpsolver("Solve a slippery 200×200 grid, γ = 0.99", slippery, 0.99, 10)
    yield against_mdpsolver("The same, γ = 0.9999", slippery, 0.9999, 10)
    yield undiscounted("The same, γ = 1, which mdpsolver refuses", slippery, None)
    tangle = tabulate(Tangle(50_000, 0.99))
    yield against_mdpsolver("Solve a random MDP of 50,000 states, γ = 0.99", tangle, 0.99, 2)
    yield against_mdpsolver("The same, γ = 0.9999", tangle, 0.9999, 2)
    exits = Tangle(50_000, 1)
    yield undiscounted("The same with exits, γ = 1", tabulate(exits), 2)

    risky = grid(200, pits=0.01, step=-1, win=0, lose=-1000)
    yield from chain_rows(
        "the best agent, 200×200 with pits", closed_loop(risky, optimum(risky).agent)
    )
    lost = grid(200, pits=0.0002, step=-1, win=0)
    yield from chain_rows("a random walk, 200×200", closed_loop(lost, RandomAgent()), direct=True)
    yield from chain_rows("a random agent, random MDP", closed_loop(exits, RandomAgent()))
