import os
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from peaslab.agents.isolation.fingerprints import Fingerprinter
from peaslab.common import InputError
from peaslab.environments import Bandit
from peaslab.experiments import catalog, load_results, sweep
from peaslab.experiments.sweeps import store

SCRIPT = """
import sys, psutil, random
from peaslab.experiments import sweep
ARMS = {"a", "b", "c", "d"}

def seen(episode):
    print(episode.seed, flush=True)
    if episode.seed == 2 and sys.argv[1] == "kill":
        psutil.Process().kill()
    if episode.seed == 2 and sys.argv[1] == "interrupt":
        raise KeyboardInterrupt
    return 0

agent = lambda percept: random.randrange(len(ARMS))
sweep("bandit", agent, seeds=4, episodes=1, metrics={"seen": seen}, file="r.db")
"""


@pytest.mark.parametrize("stop", ["kill", "interrupt"])
def test_a_rerun_does_only_what_is_missing(stop, tmp_path):
    def run(stop, hash_seed):
        env = os.environ | {"PYTHONHASHSEED": hash_seed}
        command = [sys.executable, "-c", SCRIPT, stop]
        return subprocess.run(command, cwd=tmp_path, env=env, capture_output=True).stdout.split()

    assert run(stop, "1") == [b"0", b"1", b"2"]
    assert [failure.seed for failure in load_results(tmp_path / "r.db").failures] == [2, 3]
    assert run("", "2") == [b"2", b"3"]
    assert load_results(tmp_path / "r.db").summary[0]["episodes"] == 4


def stored(path):
    with closing(sqlite3.connect(path)) as database:
        return database.execute("SELECT sum(length(measures)) / 24 FROM batches").fetchone()[0]


def test_a_full_disk_stops_the_sweep_and_loses_nothing(tmp_path, monkeypatch):
    def cramped(*arguments, connect=sqlite3.connect, **options):
        database = connect(*arguments, **options)
        database.execute("PRAGMA max_page_count = 22")
        return database

    def run(**options):
        return sweep("bandit", "random", seeds=8, episodes=600, steps=1, compiled=True, **options)

    with monkeypatch.context() as patch, pytest.raises(InputError, match="disk is full"):
        patch.setattr(store.sqlite3, "connect", cramped)
        run(file=tmp_path / "r.db")
    assert 0 < stored(tmp_path / "r.db") < 4800
    assert run(file=tmp_path / "r.db").frame.equals(run().frame)
    assert stored(tmp_path / "r.db") == 4800


def test_more_episodes_extend_the_file_which_reads_back_the_same(tmp_path):
    for episodes in (3, 8, 5):
        results = sweep(
            "cliff", "sarsa", seeds=1, episodes=episodes, train=4, file=tmp_path / "r.db"
        )
    loaded = load_results(tmp_path / "r.db")
    assert loaded.frame.equals(results.frame) and loaded.curves.equals(results.curves)
    assert stored(tmp_path / "r.db") == 8
    assert loaded.about["seeds"] == [0] and "peaslab" in loaded.about["versions"]


SOURCE = """
from peaslab.environments import Bandit
ARM = 0
def helper(): return ARM
class Base(Bandit):
    bonus = 1
    def reward(self, state, action, next_state): return action + self.bonus
class World(Base): pass
agent = lambda percept, extra=0: helper() + extra
"""


@pytest.mark.parametrize(
    ("old", "new"),
    [("ARM = 0", "ARM = 1"), ("n ARM", "n ARM + 1"), ("bonus = 1", "bonus = 2"), ("a=0", "a=1")],
)
def test_results_from_changed_code_are_never_used(old, new, tmp_path):
    def run(source):
        exec(source, names := {"__name__": "__main__"})
        return sweep(names["World"], names["agent"], steps=1, file=tmp_path / "r.db").summary[0]

    assert run(SOURCE)["mean"] == run("# a comment\n" + SOURCE)["mean"] == 1
    assert stored(tmp_path / "r.db") == 100
    with pytest.warns(UserWarning, match="other code or settings"):
        assert run(SOURCE.replace(old, new))["mean"] == 2


@pytest.mark.parametrize("name", ["vacuum", "parking", "grid", "route", "cliff", "gym:CartPole-v1"])
def test_running_a_world_does_not_change_its_fingerprint(name):
    world = catalog.make_world(name)
    before = Fingerprinter()(world)
    sweep(world, "random", episodes=2)
    assert Fingerprinter()(world) == before == Fingerprinter()(catalog.make_world(name))


@pytest.mark.parametrize("text", ["x", "agent,score\n" * 99])
def test_another_file_is_left_alone(text, tmp_path):
    (path := tmp_path / "notes.db").write_text(text)
    with pytest.raises(InputError, match="not a results file"):
        sweep(Bandit(), "random", file=path)
    assert path.read_text() == text


def test_batches_that_share_a_commit_are_all_kept(tmp_path, monkeypatch):
    monkeypatch.setattr(store, "COMMIT_SHARE", -1e9)
    results = sweep("bandit", "random", seeds=5, episodes=2, file=tmp_path / "r.db")
    assert load_results(tmp_path / "r.db").summary == results.summary


def test_a_world_too_deep_to_fingerprint_is_refused(tmp_path):
    world = Bandit()
    for _ in range(5000):
        world.chain = [getattr(world, "chain", None)]
    with pytest.raises(InputError, match="too deeply"):
        sweep(world, "random", file=tmp_path / "r.db")
