"""A worker, or a later run of a stored sweep, gives what a fresh run in this process gives."""

import collections
import dataclasses
import decimal
import enum
import functools
import json
import os
import random
import subprocess
import sys
import threading
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from peaslab.agents import Agent
from peaslab.agents.isolation.fingerprints import Fingerprinter
from peaslab.common import AgentError, NotExactError
from peaslab.environments import Environment, uniform
from peaslab.experiments import compare, evaluate, simulate, sweep


class Dice(Environment):
    actions = (0, 1)

    def start(self):
        return uniform(range(6))

    def transition(self, state, action):
        return self.start()

    def reward(self, state, action, next_state):
        return action


def scores(agent, world=None, episodes=4, **options):
    return compare(world or Dice(), {"x": agent}, episodes, 3, **options).frame.score.tolist()


def test_logs_come_back_from_workers_in_order():
    class Parity(enum.Enum):
        EVEN, ODD = 0, 1

    @dataclasses.dataclass
    class Entry:
        roll: int
        parity: Parity

    def logs(jobs):
        class Logged(Dice):
            def __init__(self):
                self.moves = []

            def transition(self, state, action):
                self.moves.append(state)
                return self.start()

        entries, by_roll, seen, last = [None], {n: [] for n in range(6)}, set(), np.zeros(1)
        counts = collections.Counter(all=0)

        def agent(roll):
            entries.append(Entry(roll, Parity(roll % 2)))
            by_roll[roll].append(len(entries))
            seen.add(roll)
            last[0], counts["all"] = roll + 1, counts["all"] + 1
            return int(len(entries) < 3)

        world = Logged()
        assert [scores(agent, world, 9, jobs=jobs) for _ in range(2)] == [[1] * 9] * 2
        return entries, by_roll, seen, last.tolist(), counts, world.moves

    here, elsewhere = logs(1), logs(2)
    assert here == elsewhere and len(here[0]) == 1 + 2 * 9 * 3


def test_a_log_that_cannot_come_back_is_reported():
    log = []
    with pytest.warns(UserWarning, match="log cannot be sent back"):
        assert scores(lambda roll: log.append(threading.Lock()) or 1, jobs=2) == [3] * 4


def test_workers_get_the_settings_for_arithmetic_and_recursion():
    def depth(n):
        return n and 1 + depth(n - 1)

    def agent(roll):
        return int(str(decimal.Decimal(1) / 3) == "0.33" and depth(1500) == 1500)

    limit = sys.getrecursionlimit()
    sys.setrecursionlimit(2500)
    try:
        with decimal.localcontext(prec=2):
            assert scores(agent, jobs=2) == scores(agent) == [3] * 4
    finally:
        sys.setrecursionlimit(limit)


@pytest.mark.filterwarnings("ignore:.*other code or settings")
def test_a_variable_set_in_a_library_is_shipped_and_fingerprinted(monkeypatch, tmp_path):
    def mean():
        agents = {"x": lambda roll: getattr(json, "choice", 0)}
        found = sweep(Dice(), agents, episodes=2, steps=3, jobs=2, file=tmp_path / "r.db")
        return found.summary[0]["mean"]

    monkeypatch.setattr(json, "choice", 1, raising=False)
    assert mean() == 3
    monkeypatch.undo()
    assert mean() == 0


@pytest.mark.parametrize("exists", [os.path.exists, os.path.isfile, lambda p: Path(p).exists()])
def test_a_resumed_sweep_sees_that_a_file_has_appeared(exists, tmp_path):
    def mean():
        agents = {"x": lambda roll: int(exists(name))}
        return sweep(Dice(), agents, episodes=2, steps=3, file=tmp_path / "r.db").summary[0]["mean"]

    name, stat = str(tmp_path / "weights"), os.stat
    assert mean() == mean() == 0
    Path(name).touch()
    with pytest.warns(UserWarning, match="other code or settings"):
        assert mean() == 3
    assert os.stat is stat


@pytest.mark.filterwarnings("error")
def test_a_log_file_with_a_header_neither_stops_a_run_nor_loses_stored_work(tmp_path):
    class Logs(Agent):
        def act(self, roll):
            os.makedirs(os.path.dirname(name), exist_ok=True)
            header = "" if os.path.exists(name) else "roll\n"
            with open(name, "a") as file:
                file.write(f"{header}{roll}\n")
            return 1

    name = str(tmp_path / "logs" / "rolls.csv")
    sizes = []
    for _ in range(2):
        sweep(Dice(), {"x": Logs()}, episodes=2, steps=3, file=tmp_path / "r.db")
        sizes.append(os.path.getsize(name))
    assert sizes[0] == sizes[1]
    assert [simulate(Dice(), Logs(), 3).score for _ in range(3)] == [3, 3, 3]


def test_a_file_whose_being_there_is_a_memory_is_refused(tmp_path):
    def agent(roll):
        is_new = not os.path.exists(name)
        open(name, "w").close()
        return int(is_new)

    name = str(tmp_path / "met")
    assert simulate(Dice(), agent, 3).score == 1
    with pytest.raises(AgentError, match="met"):
        simulate(Dice(), agent, 3)


TABLE = pd.DataFrame({"roll": range(6)})
WANTED = [0] * 1000


@pytest.mark.filterwarnings("ignore:.*other code or settings")
def test_a_variable_that_only_a_query_names_is_fingerprinted(monkeypatch, tmp_path):
    def mean():
        agents = {"x": lambda roll: len(TABLE.query("roll in @WANTED")) - 1}
        return sweep(Dice(), agents, episodes=2, steps=1, file=tmp_path / "r.db").summary[0]["mean"]

    assert mean() == 0
    monkeypatch.setitem(globals(), "WANTED", [0, 1] * 500)
    assert mean() == 1


def test_a_memory_too_large_to_save_under_a_computed_name_is_refused():
    exec("def agent(roll): return globals()['huge'.upper()].pop()", names := {"__name__": "mine"})
    names["HUGE"] = [0] * 200_000 + [1]
    assert simulate(Dice(), names["agent"], 3).score == 1
    with pytest.raises(AgentError, match="HUGE"):
        simulate(Dice(), names["agent"], 3)


UNSEEDED = {
    "default_rng": lambda: np.random.default_rng().integers(2),
    "RandomState": lambda: np.random.RandomState().randint(2),
    "np.random.seed": lambda: np.random.seed() or np.random.randint(2),
    "Random": lambda: random.Random().randrange(2),
    "random.seed": lambda: random.seed() or random.randrange(2),
}


@pytest.mark.parametrize("draw", UNSEEDED.values(), ids=UNSEEDED)
def test_a_generator_made_with_no_seed_follows_the_episodes_seed(draw):
    def agent(roll):
        return int(draw())

    found = scores(agent, episodes=40)
    assert set(found) == {0, 1, 2, 3} and found == scores(agent, episodes=40, jobs=2)
    assert found[:5] == [simulate(Dice(), agent, 3, episode=n).score for n in range(5)]
    assert len({draw() for _ in range(60)}) == 2  # and outside a run it is still random


def test_a_rare_draw_from_a_new_generator_is_not_exact():
    class Unlucky(Dice):
        def reward(self, state, action, next_state):
            return int(random.Random().random() < 1e-9)

    with pytest.raises(NotExactError, match="own random numbers"):
        evaluate(Dice(), lambda roll: int(np.random.default_rng().random() < 1e-9), 3)
    with pytest.raises(NotExactError, match="own random numbers"):
        evaluate(Unlucky(), lambda roll: 1, 3)


class Short(Agent):
    """Acts on a setting of NumPy's, which is kept inside the library."""

    def act(self, roll):
        return int(str(np.array([1 / 3])) == "[0.33]")


class ShortLearner(Short):
    def learn(self, *step):
        pass


class ShortDice(Dice):
    def reward(self, state, action, next_state):
        return Short().act(state)


SETTINGS = [(Dice, Short, 0), (Dice, ShortLearner, 5), (ShortDice, "random", 0)]


@pytest.mark.parametrize(("world", "agent", "train"), SETTINGS)
def test_a_setting_inside_a_library_holds_with_workers_and_stored_rows(
    world, agent, train, tmp_path
):
    def found(**options):
        results = sweep(world, {"x": agent}, seeds=2, episodes=3, steps=3, train=train, **options)
        return results.frame.score.tolist()

    assert found(file=tmp_path / "r.db") == found(file=tmp_path / "r.db", jobs=2) == [0] * 6
    with np.printoptions(precision=2):
        with pytest.warns(UserWarning, match="Episodes of x differ in another process"):
            assert found(jobs=2) == [3] * 6
        with pytest.warns(UserWarning, match="came out differently"):
            assert found(file=tmp_path / "r.db") == [3] * 6


SET_ORDER = """
import sys
from peaslab.experiments import sweep
from peaslab.environments import Bandit

def first(percept):
    return int(next(iter({str(arm) for arm in range(50)})))

world = Bandit([arm / 50 for arm in range(50)])
for options in ({}, {"jobs": 2}, {"file": "r.db"}):
    print(sweep(world, first, episodes=10, steps=100, **options).frame.score.sum())
"""


def test_code_that_depends_on_the_order_of_a_set_scores_alike_in_one_program(tmp_path):
    def run(hash_seed):
        code = f"import os; del os.environ['PYTHONHASHSEED']\n{SET_ORDER}"
        env = os.environ | {"PYTHONHASHSEED": hash_seed}
        command = [sys.executable, "-c", code]
        return subprocess.run(command, cwd=tmp_path, env=env, capture_output=True).stdout.split()

    one, other = run("1"), run("2")
    assert one == one[:1] * 3 and other == other[:1] * 3 and one != other


def test_an_error_that_only_a_worker_meets_is_no_failure():
    def agent(roll):
        return {"[0.33]": 1}[str(np.array([1 / 3]))]

    with np.printoptions(precision=2), pytest.warns(UserWarning, match="in another process"):
        assert scores(agent, jobs=2) == [3] * 4
    with pytest.raises(AgentError, match="333"):
        scores(agent, jobs=2)


@pytest.mark.slow
def test_a_tensor_is_fingerprinted_by_its_numbers():
    torch = pytest.importorskip("torch")
    one, same, other = (torch.nn.Parameter(torch.full([3], n)) for n in (1.0, 1.0, 2.0))
    assert Fingerprinter()(one) == Fingerprinter()(same) != Fingerprinter()(other)


def test_dispatchers_flags_and_decorators_are_sent_and_stored(tmp_path):
    class Sign(enum.Flag):
        ODD, HIGH = 1, 2

    @functools.singledispatch
    def value(thing):
        return 0

    value.register(Sign, lambda sign: int(Sign.ODD in sign))

    def traced(function):
        return functools.wraps(function)(lambda *arguments: function(*arguments))

    agent = traced(lambda roll: value(Sign.ODD | Sign.HIGH))
    with warnings.catch_warnings(action="error"):
        for options in {"file": tmp_path / "r.db"}, {"file": tmp_path / "r.db"}, {"jobs": 2}:
            assert sweep(Dice(), agent, episodes=2, steps=3, **options).summary[0]["mean"] == 3


def test_the_order_of_enum_members_is_not_in_a_fingerprint():
    class Members(set):
        def __iter__(self):
            return iter(order)

    order = list(enum.Enum("Way", "LEFT RIGHT"))
    first = Fingerprinter().digest(Members(order))
    order.reverse()
    assert Fingerprinter().digest(Members(order)) == first
