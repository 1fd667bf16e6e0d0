import os
import random
import sys
import time

import psutil
import pytest
from distributed import Client, LocalCluster

from peaslab.agents import QLearningAgent
from peaslab.environments import GridWorld
from peaslab.experiments import sweep

pytestmark = pytest.mark.filterwarnings("ignore:.*have no score")


def experiment(**options):
    class Windy(GridWorld):  # no worker could import this, just as if it were in a notebook
        def reward(self, state, action, next_state):
            return 2 * super().reward(state, action, next_state)

    actions = GridWorld().actions
    team = {
        "dice": lambda percept: random.choice(actions),
        "learner": QLearningAgent(epsilon=lambda episode: 1 / (1 + episode)),
        "flaky": lambda percept: actions[0] if random.random() > 0.01 else None,
    }
    return sweep(Windy, team, seeds=3, episodes=30, steps=20, train=20, **options)


def test_two_processes_give_what_one_does():
    one, two = experiment(), experiment(jobs=2)
    assert one.failures and one.frame.equals(two.frame) and one.curves.equals(two.curves)


def test_a_crash_or_a_hang_fails_only_its_own_cell():
    team = {"crash": lambda _: os._exit(3), "sleep": lambda _: time.sleep(600), "good": "random"}
    results = sweep("bandit", team, episodes=1, steps=2, jobs=2, timeout=1)
    assert [record["failed"] for record in results.summary] == [1, 1, 0]


def test_a_dask_cluster_gives_the_same_though_a_worker_is_killed(tmp_path):
    options = {"host": "127.0.0.1", "dashboard_address": None, "local_directory": str(tmp_path)}
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster,
        Client(cluster) as client,
    ):
        workers, mark = list(client.run(os.getpid).values()), tmp_path / "killed"

        def length(episode):
            """Part of the way through, this kills the worker that it is running for."""
            if (episode.seed, episode.number) == (1, 9) and not mark.exists():
                for parent in psutil.Process().parents():
                    if parent.pid in workers:
                        mark.touch()
                        parent.kill()
            return episode.length

        there = experiment(cluster=client, metrics={"steps": length})
        assert mark.exists()
        client.wait_for_workers(2, timeout=60)  # Dask refuses a client that joins as a worker does
        by_address = experiment(cluster=cluster.scheduler_address, metrics={"steps": length})
    here = experiment(metrics={"steps": length})
    assert there.frame.equals(here.frame) and by_address.frame.equals(here.frame)


def test_a_helper_does_not_keep_a_module_that_has_been_edited(tmp_path, monkeypatch):
    def agent(percept):
        import chosen_arm

        return chosen_arm.ARM

    monkeypatch.syspath_prepend(tmp_path)
    for arm, text in enumerate(["ARM = 0", "ARM = 1  # edited"]):
        (tmp_path / "chosen_arm.py").write_text(text)
        monkeypatch.delitem(sys.modules, "chosen_arm", raising=False)  # as a reload would
        results = sweep("bandit", agent, settings={"arms": (0, 1)}, episodes=2, steps=1, jobs=2)
        assert results.summary[0]["mean"] == arm
