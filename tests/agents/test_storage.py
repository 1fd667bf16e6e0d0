import enum
import json
import os
from dataclasses import dataclass

import pytest
from hypothesis import given, strategies as st

from peaslab.agents import QLearningAgent, load_agent, save_agent
from peaslab.common import AgentError, InputError, PeaslabError
from peaslab.environments import Bandit, CliffWalking, Environment, ParkingLot, VacuumWorld
from peaslab.experiments import evaluate, train

LOT = ParkingLot.from_text("*#@\n...")


class Turn(enum.Enum):
    LEFT, RIGHT = -1, 1


@dataclass(frozen=True)
class Seen:
    at: int
    signs: frozenset


class Road(Environment):
    actions = tuple(Turn)

    def start(self):
        return 0

    def transition(self, state, action):
        return max(-2, min(2, state + action.value))

    def percept(self, state):
        return Seen(state, frozenset({"stop", "go"}))

    def reward(self, state, action, next_state):
        return next_state == 1


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    path = tmp_path_factory.mktemp("agents") / "driver.json"
    train(LOT, QLearningAgent(), 200).save(path)
    return path


@pytest.mark.parametrize("world", [LOT, Road(), VacuumWorld(), Bandit()])
def test_a_loaded_agent_scores_what_the_trained_one_did(world, tmp_path):
    trained = train(world, QLearningAgent(discount=0.5), 100, 20)
    trained.save(tmp_path / "agent.json")
    loaded = load_agent(tmp_path / "agent.json", world)
    assert evaluate(world, loaded, 20).score == evaluate(world, trained.agent, 20).score


def test_a_world_that_does_not_fit_is_refused(saved):
    other = ParkingLot.from_text("*.@\n.#.")
    with pytest.raises(AgentError, match="not laid out like"):
        load_agent(saved, other)
    assert load_agent(saved, other, transfer=True).q
    for world in VacuumWorld(), CliffWalking():
        with pytest.raises(AgentError, match=r"actions|sensors"):
            load_agent(saved, world, transfer=True)


@pytest.mark.parametrize(
    ("change", "message"),
    [({"version": 2}, "format 2"), ({"kind": "save_agent"}, "no kind"), ({"agent": []}, "damaged")],
)
def test_a_changed_file_is_refused(saved, tmp_path, change, message):
    (tmp_path / "a.json").write_text(json.dumps(json.loads(saved.read_text()) | change))
    with pytest.raises(InputError, match=message):
        load_agent(tmp_path / "a.json", LOT)


@given(st.integers(0, 2000), st.text('[]{}",:0e-', max_size=3))
def test_a_damaged_file_loads_or_gives_a_message(saved, place, junk):
    text, damaged = saved.read_text(), saved.with_name("damaged.json")
    place %= len(text)
    damaged.write_text(text[:place] + junk + text[place + 2 :])
    try:
        assert load_agent(damaged, LOT).q
    except PeaslabError as error:
        assert "damaged.json" in str(error)


def test_a_failed_write_leaves_the_old_file(saved, tmp_path, monkeypatch):
    def full(_):
        raise OSError("No space left on device")

    (path := tmp_path / "a.json").write_text("old")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(OSError, match="No space"):
        save_agent(load_agent(saved, LOT), path, LOT)
    with pytest.raises(InputError, match="is code"):
        save_agent(lambda percept: "east", path, LOT)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]
