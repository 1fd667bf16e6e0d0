import json
import os
import random
import signal
import subprocess
import sys
import threading
import time
from collections import defaultdict

import numpy as np
import pytest

from peaslab.agents import (
    Agent,
    DeepQAgent,
    MonteCarloAgent,
    NeatAgent,
    QLearningAgent,
    SarsaAgent,
    Shielded,
)
from peaslab.environments import GridWorld, Timed
from peaslab.experiments import recovery, simulate, sweep, train, training

TABLE = defaultdict(float)


class Student(Agent):
    """Its table is global, its counts have a lambda, and it draws from both global generators."""

    def __init__(self):
        self.tries = defaultdict(lambda: 1)

    def act(self, state):
        if random.random() < 0.3:
            return self.legal_actions()[np.random.randint(4)]
        return max(self.legal_actions(), key=lambda action: TABLE[state, action])

    def learn(self, state, action, reward, after, terminated):
        later = max(TABLE[after, a] for a in self.legal_actions())
        TABLE[state, action] += (reward + later - TABLE[state, action]) / self.tries[state]
        self.tries[state] += 1


@pytest.fixture(autouse=True)
def checkpoints(tmp_path, monkeypatch):
    monkeypatch.setenv("PEASLAB_CACHE", str(tmp_path))
    monkeypatch.setattr(recovery, "INTERVAL", 0)
    monkeypatch.setattr(recovery, "SHARE", 1e9)
    monkeypatch.setattr(training, "FIRST_STRETCH", 0)
    return lambda: list(tmp_path.glob("trainings/*.pickle"))


def stop(job, after=3):
    """Press Ctrl-C just before a checkpoint, so that there is work to lose."""
    save, calls = recovery.Recovery.checkpoint, iter(range(after))

    def checkpoint(self, state):
        if next(calls, None) is None:
            raise KeyboardInterrupt
        save(self, state)

    with pytest.MonkeyPatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(recovery.Recovery, "checkpoint", checkpoint)
        job()


def outcome(done):
    episodes = [simulate(done.world, done.agent, 20, seed) for seed in range(3)]
    return done.curve.tolist(), done.steps, [[s.action for s in e.steps] for e in episodes]


@pytest.mark.parametrize(
    "world, learner, compiled",
    [
        (GridWorld(), QLearningAgent(), False),
        (GridWorld(), SarsaAgent(), True),
        (GridWorld(), MonteCarloAgent(), True),
        (Timed(GridWorld()), QLearningAgent(), None),
        (GridWorld(), Shielded(SarsaAgent(), lambda percept, action: action != "south"), None),
        (GridWorld(), Student(), None),
        (GridWorld(), DeepQAgent(hidden=4, batch=2, capacity=50), None),
        (GridWorld(), NeatAgent(population=10, trials=1), None),
    ],
)
def test_a_stopped_training_resumes_to_the_same_result(world, learner, compiled, checkpoints):
    def job():
        return train(world, learner, 20, 30, compiled=compiled)

    whole = job()
    expected = outcome(whole)
    assert not whole.resumed and not checkpoints()
    stop(job)
    assert len(checkpoints()) == 1
    resumed = job()
    assert resumed.resumed and outcome(resumed) == expected
    assert not checkpoints()


def test_only_the_same_training_is_resumed():
    stop(lambda: train(GridWorld(), QLearningAgent(), 20, 30))
    assert not train(GridWorld(), QLearningAgent(0.5), 20, 30).resumed
    assert not train(GridWorld(slip=0), QLearningAgent(), 20, 30).resumed
    assert not train(GridWorld(), QLearningAgent(), 21, 30).resumed
    assert not train(GridWorld(), QLearningAgent(), 20, 30, seed=1).resumed
    assert train(GridWorld(), QLearningAgent(), 20, 30).resumed


def test_a_damaged_checkpoint_is_passed_over(checkpoints):
    expected = outcome(train(GridWorld(), QLearningAgent(), 20, 30))
    stop(lambda: train(GridWorld(), QLearningAgent(), 20, 30))
    (file,) = checkpoints()
    file.write_bytes(file.read_bytes()[:-40])
    assert outcome(train(GridWorld(), QLearningAgent(), 20, 30)) == expected


def test_a_sweep_resumes_its_training(checkpoints, tmp_path, recwarn):
    def job(**options):
        return sweep(GridWorld(), SarsaAgent(), train=9, episodes=3, seeds=2, **options)

    stop(lambda: job(file=tmp_path / "r.db"), after=12)
    assert len(checkpoints()) == 1
    assert job(file=tmp_path / "r.db").curves.equals(job().curves)
    assert not checkpoints() and not recwarn


def test_a_learner_that_cannot_be_saved_is_still_trained():
    class Locked(QLearningAgent):
        def begin(self, *arguments):
            super().begin(*arguments)
            self.lock = threading.Lock()

    with pytest.warns(UserWarning, match="cannot resume.*lock"):
        assert len(train(GridWorld(), Locked(), 5).curve) == 5


SCRIPT = """
import enum, json, random
from dataclasses import dataclass
from peaslab.environments import Environment, chance
from peaslab.experiments import recovery, train
recovery.INTERVAL = 0.05
Move = enum.Enum("Move", "left right")

@dataclass(frozen=True)
class Spot:
    x: int

class Line(Environment):
    actions = tuple(Move)
    def start(self): return Spot(0)
    def transition(self, s, a): return chance(0.8, Spot(max(0, s.x + 2 * a.value - 3)), s)
    def reward(self, s, a, after): return -1
    def terminal(self, s): return s.x == 9

class Mine:
    q, rng = {}, random.Random()
    def act(self, s):
        row = self.q.setdefault(s, dict.fromkeys(Move, 0.0))
        return self.rng.choice(Line.actions) if random.random() < 0.3 else max(row, key=row.get)
    def learn(self, s, a, reward, after, terminated):
        self.q[s][a] += 0.1 * (reward + max(self.q.get(after, {0: 0}).values()) - self.q[s][a])

done = train(Line(), Mine(), 3000)
print(json.dumps([done.resumed, done.curve.tolist(), str(Mine.q)]))
"""


@pytest.mark.parametrize("how", ["SIGKILL", pytest.param("SIGINT", marks=pytest.mark.slow)])
@pytest.mark.skipif(os.name == "nt", reason="it sends signals")
def test_another_process_carries_on_after_a_kill(how, tmp_path, checkpoints):
    (script := tmp_path / "mine.py").write_text(SCRIPT)

    def start():
        listen = {"preexec_fn": lambda: signal.signal(signal.SIGINT, signal.default_int_handler)}
        return subprocess.Popen([sys.executable, script], stdout=subprocess.PIPE, **listen)

    _, *expected = json.loads(start().communicate()[0])
    with start() as victim:
        while not checkpoints() and victim.poll() is None:
            time.sleep(0.01)
        victim.send_signal(getattr(signal, how))
    assert json.loads(start().communicate()[0]) == [True, *expected]


def test_an_agent_that_cannot_be_saved_is_refused_before_the_work(peaslab, tmp_path):
    (tmp_path / "mine.py").write_text(
        "class Mine:\n    def act(self, s): return 'north'\n    def learn(self, *step): pass"
    )
    agent, out = f"{tmp_path / 'mine.py'}:Mine", tmp_path / "mine.json"
    done = peaslab("train", "cliff", "-a", agent, "--episodes", 10**8, "--out", out)
    assert done.code and "Mine is code" in done.err
