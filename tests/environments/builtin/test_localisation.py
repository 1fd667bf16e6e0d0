import pytest

from peaslab.agents import GoalBasedAgent
from peaslab.common import InputError
from peaslab.environments import Localisation
from peaslab.environments.derived.beliefs import Tracker
from peaslab.experiments import simulate
from peaslab.probability import HMM
from peaslab.views.drawing.painting import marks_of
from peaslab.views.drawing.theme import looks
from peaslab.views.replays.episodes import episode_track


def test_each_sensor_is_wrong_on_its_own():
    readings = Localisation(".#\n.+", noise=0.2).percept((0, 0))
    assert readings.probability((True, False, True, True)) == pytest.approx(0.8**4)
    assert readings.probability((False, True, True, True)) == pytest.approx(0.8**2 * 0.2**2)


def test_an_agents_belief_is_the_hidden_markov_models():
    maze = Localisation("....#.\n.#....", slip=0.3)
    moves = {square: maze.transition(square, "east") for square in maze.starts}
    hmm = HMM(maze.start(), moves, {square: maze.percept(square) for square in maze.starts})
    seen = [step.percept for step in simulate(maze, lambda walls: "east", 8).steps]
    tracker, belief = Tracker(maze), None
    for percept, exact in zip(seen, hmm.filter(seen), strict=True):
        belief = tracker.update(belief, "east", percept)
        assert {square: belief.probability(square) for square in exact} == pytest.approx(
            dict(exact)
        )


def test_the_robot_finds_the_goal():
    assert all(simulate(Localisation(), GoalBasedAgent(), seed=s).terminated for s in range(10))


def test_the_replay_shades_each_square_by_its_probability():
    episode = simulate(Localisation("....+", noise=0), GoalBasedAgent(), start=(0, 1))
    drawn = episode_track(episode).frame(0).parts["Belief"]
    assert drawn.rows == [[".", "33%", "33%", "33%", "+"]]
    look = looks(marks_of(drawn))["33%", "30% to 60%"]
    assert (look.text, look.layers[0][:2]) == ("33%", ("fill", "heat 6"))


def test_a_maze_needs_somewhere_to_start():
    with pytest.raises(InputError, match="no empty square"):
        Localisation("#+")
