import pytest

from peaslab.agents import RandomAgent
from peaslab.environments import Belief, Environment, VacuumWorld, outcomes, sampled
from peaslab.environments.derived.beliefs import Tracker
from peaslab.experiments import simulate


def test_tracking_agrees_with_summing_over_every_history():
    world = VacuumWorld(noise=0.2, suction_failure=0.3, dirt_return=0.1)
    tracker, belief, action = Tracker(world), None, None
    histories = list(outcomes(world.start()))
    for step in simulate(world, RandomAgent(), 5, seed=4).steps:
        belief = tracker.update(belief, action, step.percept)
        histories = [(s, p * world.percept(s).probability(step.percept)) for s, p in histories]
        total = sum(p for _, p in histories)
        for state, believed in belief.items():
            assert believed == pytest.approx(sum(p for s, p in histories if s == state) / total)
        action = step.action
        histories = [
            (after, p * q)
            for s, p in histories
            if p
            for after, q in outcomes(world.transition(s, action))
        ]


def test_a_sample_keeps_what_was_seen_and_stays_unsure_of_the_rest():
    world = VacuumWorld((6, 6), location=(0, 0))
    tracker, belief, action, seen = Tracker(world), None, None, {}
    route = ["Right"] * 5 + ["Down"] + ["Left"] * 5 + ["Down"] + ["Right"] * 5
    for step in simulate(world, lambda percept, ahead=route: ahead.pop(0), len(route)).steps:
        belief, action = tracker.update(belief, action, step.percept), step.action
        seen[step.percept.location] = step.percept.dirty
    assert all((square in s.dirt) == dirty for s in belief for square, dirty in seen.items())
    assert 0.3 < sum(p for s, p in belief.items() if (5, 5) in s.dirt) < 0.7


class Dial(Environment):
    """A number that never changes, and whose last digit is seen."""

    actions = ("wait",)

    def start(self):
        return sampled(lambda rng: rng.randrange(50))

    def transition(self, state, action):
        return state

    def percept(self, state):
        return state % 10


def test_a_sample_that_fits_nothing_recovers_and_says_so():
    tracker = Tracker(Dial())
    found = tracker.update(Belief({11: 1}, salt=1), "wait", 2)
    assert {state % 10 for state in found} == {2} and "began again" in found.note
    assert not tracker.update(found, "wait", 2).note
    assert "ignored" in tracker.update(found, "wait", 77).note
