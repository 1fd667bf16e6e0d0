"""The compiled loops against the plain ones, to the last bit."""

import random
import subprocess
import sys
import time

import pytest

from peaslab import agents
from peaslab.common import BudgetError, InputError, NotExactError
from peaslab.environments import Environment, GridWorld, chance, uniform, weighted
from peaslab.experiments import compare, train
from peaslab.experiments.compiled.handover import Handover
from peaslab.experiments.sweeps import batches

NEWER = [
    pytest.param(kind, marks=pytest.mark.slow)
    for kind in ("DoubleQLearning", "SarsaLambda", "DynaQ")
]


class Foggy(Environment):
    """Every kind of chance, with a discount, changing legal actions and a start that is the end."""

    actions, discount = (1, -1, 2), 0.95

    def start(self):
        return weighted({0: 0.1, 1: 0.3, 2: 0.05, 3: 0.5, 9: 0.05})

    def legal(self, state):
        return (2, -1, 1) if state % 2 else (-1, 1)

    def transition(self, state, action):
        return chance(0.7, max(0, min(9, state + action)), uniform([0, state, 4]))

    def percept(self, state):
        return state if state < 2 else chance(0.8, state, state - 2)

    def reward(self, state, action, next_state):
        return next_state / 7 - 1

    def terminal(self, state):
        return state == 9


@pytest.mark.parametrize("kind", ["QLearning", "Sarsa", "ExpectedSarsa", "MonteCarlo", *NEWER])
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"alpha": agents.ExponentialDecay(1, 0.1), "temperature": agents.LinearDecay(2, 0)},
        {"alpha": lambda episode: 1 / (1 + episode), "ucb": 0.5, "initial": 3, "discount": 0.8},
    ],
)
def test_training(kind, options):
    learner = getattr(agents, f"{kind}Agent")(**options)
    fast, plain = (train(Foggy(), learner, 60, 12, seed=-3, compiled=c) for c in (True, False))
    assert fast.curve.tolist() == plain.curve.tolist()
    assert (fast.agent.q, fast.steps) == (plain.agent.q, plain.steps)


def test_handing_over_in_the_middle_changes_nothing(monkeypatch):
    def run():
        trained = train(Foggy(), agents.QLearningAgent(), 300, 12)
        return trained.agent.q, compare(Foggy(), [trained.agent], 300, 12).frame.score.tolist()

    monkeypatch.setattr(Handover, "ready", lambda *_: None)
    plain = run()
    monkeypatch.setattr(Handover, "ready", lambda self, done, *_: done == 77 and self._set_up(9999))
    assert run() == plain


@pytest.mark.parametrize("starts", [None, "all", [5, 5, 7]])
@pytest.mark.parametrize("steps", [0, 7, None])
def test_rollouts(starts, steps):
    team = [
        agents.RandomAgent(),
        agents.ModelBasedAgent(
            0, lambda n, _, p: (n + p) % 3, lambda n: n // 2 or uniform([1, -1])
        ),
    ]
    fast, plain = (
        compare(
            Foggy(),
            team,
            20 if steps is None else 270,
            steps,
            5,
            starts=starts,
            exact=False,
            compiled=compiled,
        ).frame
        for compiled in (True, False)
    )
    assert fast.equals(plain)


def test_what_cannot_be_put_in_tables_stays_in_python():
    class Lazy(agents.QLearningAgent):
        def learn(self, *step):
            pass

    dicey = agents.SimpleReflexAgent(lambda percept: random.choice(GridWorld().actions))
    with pytest.raises(NotExactError):
        compare(GridWorld(), [dicey], 10, compiled=True)
    with pytest.raises(NotExactError):
        train(GridWorld(), Lazy(), 10, compiled=True)
    auto, plain = (compare(GridWorld(), [dicey], 300, compiled=c).summary for c in (None, False))
    assert auto == plain
    assert train(GridWorld(), Lazy(), 300).agent.q == {}


def test_an_endless_episode_spends_its_budget():
    with pytest.raises(BudgetError):
        compare(Foggy(), [agents.SimpleReflexAgent(lambda _: -1)], 1, None, compiled=True)


def test_a_small_job_loads_no_compiler_and_no_pandas():
    script = """
import sys
from peaslab import agents, environments, experiments
world = environments.GridWorld()
agent = experiments.train(world, agents.QLearningAgent(), 5).agent
print(experiments.compare(world, [agent], 2, 5), {"numba", "pandas"} & set(sys.modules))
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).endswith("set()\n")


def test_a_slow_start_of_the_compiled_path_is_not_taken_for_a_hang(monkeypatch):
    build = batches.compiled_rollouts
    monkeypatch.setattr(
        batches, "compiled_rollouts", lambda *given: time.sleep(0.5) or build(*given)
    )
    results = compare(Foggy(), [agents.RandomAgent()], 1, timeout=0.2, compiled=True, exact=False)
    assert not results.failures


def test_insisting_on_the_compiled_path_with_a_metric_is_refused():
    with pytest.raises(InputError, match="leave out compiled"):
        compare(Foggy(), [agents.RandomAgent()], metrics={"one": lambda _: 1}, compiled=True)
