"""Files that release 0.1.0 wrote still open, and hold what they held. Never make them again."""

import json
import shutil
from pathlib import Path

import pytest

from peaslab.agents import load_agent
from peaslab.environments import Environment, GridWorld, Pet, VacuumWorld, chance
from peaslab.experiments import load_results, simulate

STORED = Path(__file__).with_name("stored")


class Ladder(Environment):
    """With no picture, its saved agents know it by a random walk. Its percept is not hashable."""

    actions = ("climb", "rest")

    def start(self):
        return 0

    def transition(self, state, action):
        return chance(0.7, state + 1, 0) if action == "climb" else state

    def percept(self, state):
        return {"rung": state, "below": list(range(state))}

    def reward(self, state, action, next_state):
        return 10 if next_state == 4 else -1

    def terminal(self, state):
        return state == 4


@pytest.mark.parametrize(
    ("name", "kind", "world", "scores"),
    [
        ("table", "GreedyAgent", GridWorld, [0.84, 0.72, 0.76, 0.8]),
        ("ladder", "GreedyAgent", Ladder, [4.0, 1.0, 7.0, 3.0]),
        ("deep-q", "NetworkAgent", GridWorld, [0.84, 0.72, 0.76, 0.8]),
        ("imitation", "NetworkAgent", VacuumWorld, [39, 39, 38, 40]),
        ("neat", "NetworkAgent", Pet, [20, 20, 20, 20]),
    ],
)
def test_a_saved_agent_scores_what_it_did(name, kind, world, scores):
    path = STORED / f"{name}.json"
    saved, agent = json.loads(path.read_text()), load_agent(path, world())
    assert (saved["version"], type(agent).__name__) == (1, kind)
    assert [simulate(world(), agent, 20, seed).score for seed in range(4)] == pytest.approx(scores)
    assert json.loads(json.dumps(agent.to_data())).items() >= saved["agent"].items()


def test_a_results_file_holds_its_episodes_curves_and_settings(tmp_path):
    results = load_results(shutil.copy(STORED / "results.db", tmp_path))
    means = {(row["slip"], row["agent"]): row["mean"] for row in results.summary}
    assert means == pytest.approx(
        {
            (0, "random"): -0.996,
            (0, "q-learning"): 0.02,
            (0.2, "random"): -0.82,
            (0.2, "q-learning"): -0.428,
        }
    )
    frame, curves = results.frame, results.curves
    assert (len(frame), frame.length.sum(), frame.terminated.sum()) == (40, 532, 26)
    assert (len(curves), curves.score.sum()) == (40, pytest.approx(-19.92))
    assert [results.about[name] for name in ("seeds", "steps", "train")] == [[0, 1], [20], 10]
