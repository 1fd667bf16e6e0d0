import json
import math

import pytest
from sklearn.tree import DecisionTreeClassifier

from peaslab.agents import (
    DeepQAgent,
    DivergedError,
    GoalBasedAgent,
    ImitationAgent,
    NeatAgent,
    QLearningAgent,
    load_agent,
    reflex_keeper,
    reflex_vacuum,
)
from peaslab.agents.learning.approximate.features import Features
from peaslab.common import AgentError, InputError, PeaslabError
from peaslab.environments import ConnectFour, Environment, ParkingLot, ParkingLots, Pet, VacuumWorld
from peaslab.experiments import evaluate, simulate, train


class Corridor(Environment):
    """Jumping pays, but is allowed only from even squares."""

    actions = ("step", "jump")
    discount = 0.5

    def start(self):
        return 0

    def legal(self, state):
        return self.actions[: 2 - state % 2]

    def transition(self, state, action):
        return state + 1

    def reward(self, state, action, next_state):
        return 8 if action == "jump" else 0

    def terminal(self, state):
        return state == 3


def test_features_read_words_sets_pictures_and_numbers():
    features = Features.fit([{"at": 0, "has": {"key"}, "view": "X."}, {"at": 4, "has": set()}])
    assert features.names == ["at", "has has key", "view[0]=X", "view[1]=."]
    assert features({"at": 1, "has": {"lamp"}, "view": "X#"}) == (0.25, 0, 1, 0)
    with pytest.raises(AgentError, match="at is nan"):
        features({"at": math.nan})
    with pytest.raises(AgentError, match="none of them"):
        features((1, 2))


def test_a_numbered_state_that_random_play_missed_still_gets_its_own_input():
    assert Features.fit([0, 1, 3])(2) == (2 / 3, 0, 0, 1, 0)
    assert len(Features.fit([0, 100, 200]).names) == 4  # so far apart, they are amounts


@pytest.mark.parametrize(
    ("world", "teacher", "model"),
    [
        (VacuumWorld(), reflex_vacuum(), None),
        (ParkingLot(), GoalBasedAgent(), None),
        (Pet(), reflex_keeper(), DecisionTreeClassifier()),
    ],
)
def test_an_imitator_scores_what_its_teacher_does(world, teacher, model):
    pupil = train(world, ImitationAgent(teacher, model, rounds=20), episodes=20, steps=100).agent
    assert evaluate(world, pupil, 100).score == evaluate(world, teacher, 100).score


def test_deep_q_finds_the_true_values_over_legal_actions_only():
    agent = train(Corridor(), DeepQAgent(hidden=16), episodes=1500).agent
    steps = simulate(Corridor(), agent).steps
    assert [step.action for step in steps] == ["jump", "step", "jump"]
    assert steps[0].reason.values == pytest.approx({"jump": 10, "step": 2}, abs=0.1)


def test_deep_q_beats_a_table_on_lots_that_neither_has_seen():
    lots = ParkingLots(training=100, test=50, rows=6, columns=6)
    assert not {lot.rows for lot in lots.worlds} & {x.rows for x in lots.for_training().worlds}
    network, table = (
        evaluate(lots, train(lots, learner, 500, steps=25).agent, 25).score
        for learner in (DeepQAgent(), QLearningAgent())
    )
    assert network > max(table + 100, 0)  # standing still would score -25


def test_deep_q_says_when_it_diverges():
    with pytest.raises(DivergedError):
        train(ParkingLot(), DeepQAgent(rate=1e4), 100, steps=50)


LEARNERS = [
    DeepQAgent(hidden=8),
    NeatAgent(population=20),
    ImitationAgent(reflex_keeper(), rounds=2),
]


@pytest.mark.parametrize("learner", LEARNERS)
def test_training_repeats_and_its_agent_saves_and_loads(learner, tmp_path):
    pet, file = Pet(60), tmp_path / "agent.json"
    training = train(pet, learner, 6, seed=4)
    assert training.agent.to_data() == train(pet, learner, 6, seed=4).agent.to_data()
    assert training.agent.to_data() != train(pet, training.learner, 20, seed=5).agent.to_data()
    training.save(file)
    assert simulate(pet, load_agent(file, pet)).steps == simulate(pet, training.agent).steps
    with pytest.raises(AgentError, match="train an agent in this world"):
        load_agent(file, VacuumWorld())
    with pytest.raises(AgentError, match="must be trained"):
        simulate(pet, learner)


def damaged(data):
    """Every way of replacing one part of the data, in the first items of its lists."""
    yield from (None, "x", -1, math.nan, [], 10**30)
    if isinstance(data, dict):
        yield from (data | {key: bad} for key in data for bad in damaged(data[key]))
    elif isinstance(data, list) and data:
        yield data[1:]
        yield from ([bad, *data[1:]] for bad in damaged(data[0]))


@pytest.mark.parametrize("learner", LEARNERS[:2])
def test_a_damaged_file_gives_an_error_or_a_working_agent(learner, tmp_path):
    pet, file = Pet(5), tmp_path / "agent.json"
    train(pet, learner, 2).save(file)
    saved, refused = json.loads(file.read_text()), 0
    for bad in damaged(saved["agent"]):
        file.write_text(json.dumps(saved | {"agent": bad}))
        try:
            assert simulate(pet, load_agent(file, pet)).terminated
        except PeaslabError:
            refused += 1
    assert refused > 50


def test_code_is_not_saved(tmp_path):
    learner = NeatAgent(population=10, features=lambda needs: max(needs))
    with pytest.raises(InputError, match="features are a function"):
        train(Pet(20), learner, 1).save(tmp_path / "agent.json")


def test_a_connect_four_position_is_read_disc_by_disc():
    game = ConnectFour(5, 4)
    position = game.result(game.result(game.start(), 5), 5)
    assert Features.fit([position]).names == ["has O 5,2", "has X 5,1"]
    assert repr(position) == "<O 5,2; X 5,1; X to move>"
