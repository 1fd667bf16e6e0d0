import pytest

from examples.mountain_car import MountainCar
from peaslab import agents
from peaslab.agents import LinearSarsaAgent, ReinforceAgent, TileCoding, load_agent
from peaslab.common import AgentError
from peaslab.environments import CliffWalking, Environment, GridWorld, ParkingLot, from_gymnasium
from peaslab.experiments import evaluate, optimum, simulate, train


def test_with_a_feature_for_each_percept_linear_sarsa_is_tabular_sarsa():
    linear = train(GridWorld(), LinearSarsaAgent(0.3, 0.2, 0.9, features=lambda p: {p: 1}), 80)
    table = train(GridWorld(), agents.SarsaAgent(0.3, 0.2, 0.9), 80)
    assert linear.curve.tolist() == table.curve.tolist()
    for percept, row in table.agent.q.items():
        found = {action: linear.agent.weights.value({percept: 1}, action) for action in row}
        assert found == pytest.approx(row)


def test_linear_q_learning_finds_the_edge_of_the_cliff():
    agent = train(CliffWalking(), agents.LinearQAgent(), 500).agent
    assert evaluate(CliffWalking(), agent, 100).score == -13


def test_fitted_tiles_climb_the_mountain_and_are_saved(tmp_path):
    world = MountainCar()
    trained = train(world, LinearSarsaAgent(), 300)
    assert trained.curve[-20:].mean() > -220 > trained.curve[:10].mean()
    trained.save(tmp_path / "car.json")
    loaded = load_agent(tmp_path / "car.json", world)
    assert loaded.weights == trained.agent.weights
    assert simulate(world, loaded, 200).last_state == simulate(world, trained.agent, 200).last_state


class ShortCorridor(Environment):
    """Sutton and Barto's example 13.1. The best chance of going right is 2 − √2."""

    actions = (-1, 1)

    def start(self):
        return 0

    def percept(self, place):
        return ()

    def transition(self, place, move):
        return max(0, place - move if place == 1 else place + move)

    def reward(self, place, move, after):
        return -1

    def terminal(self, place):
        return place == 3


def test_reinforce_learns_the_best_random_policy_where_every_sure_one_fails():
    learner = ReinforceAgent(2**-9, discount=1, features=lambda percept: [1])
    learner.weights[-1] = {0: 2.0}  # it starts by going left nine times in ten
    agent = train(ShortCorridor(), learner, 1000, 500).agent
    assert evaluate(ShortCorridor(), agent).score == pytest.approx(-6 - 4 * 2**0.5, abs=0.5)


def test_reinforce_needs_no_options_for_large_rewards():
    world = GridWorld(step=-40, win=1000, lose=-1000)
    agent = train(world, ReinforceAgent(), 2000).agent
    assert evaluate(world, agent, 100).score > 0.93 * optimum(world).score


@pytest.mark.slow
def test_reinforce_by_default_does_not_hide_from_the_cliff(tmp_path, caplog):
    world = CliffWalking()
    train(world, ReinforceAgent()).save(tmp_path / "walker.json")
    assert evaluate(world, load_agent(tmp_path / "walker.json", world), 100).score > -18
    assert not caplog.text


@pytest.mark.slow
def test_reinforce_by_default_crosses_a_lot_of_600_squares():
    world = ParkingLot.generate(12, 25, 25, cars=0.1, pedestrians=0)
    agent = train(world, ReinforceAgent()).agent
    assert evaluate(world, agent, 900).score > 0.9 * optimum(world).score


@pytest.mark.parametrize("learner", [LinearSarsaAgent, agents.LinearQAgent])
def test_the_default_training_is_long_enough_for_every_start_of_taxi(learner):
    world = from_gymnasium("Taxi-v4")
    assert evaluate(world, train(world, learner()).agent, 200).score > optimum(world).score - 1


def test_train_warns_of_an_agent_that_never_finishes(caplog):
    blind = LinearSarsaAgent(features=lambda percept: [1])  # it goes one way, on every square
    train(CliffWalking(), blind, 10, steps=20)
    assert not caplog.text  # the user chose to train it so little
    train(CliffWalking(), blind, steps=20)
    assert "LinearSarsaAgent has not learned to finish an episode" in caplog.text


def test_train_does_not_warn_in_a_world_with_costs_and_no_end(caplog):
    class Endless(ShortCorridor):
        terminal = Environment.terminal

    train(Endless(), LinearSarsaAgent(), steps=2)
    assert not caplog.text


def test_widths_that_do_not_fit_the_percept_are_refused():
    with pytest.raises(AgentError, match="a width for each"):
        train(MountainCar(), LinearSarsaAgent(features=TileCoding([1, 1, 1])), 1)
