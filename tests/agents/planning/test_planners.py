"""The two general agents, in worlds that they were not written for."""

import random
from collections import Counter, defaultdict

import pytest
import sympy

from peaslab.agents import GoalBasedAgent, RandomAgent, UtilityBasedAgent
from peaslab.agents.planning.solvers.contract import UtilitySolver
from peaslab.agents.search import search
from peaslab.common import AgentError, InputError, NoPlanError, WorldError
from peaslab.environments import (
    Environment,
    GridWorld,
    SlidingPuzzle,
    VacuumWorld,
    chance,
    check,
    weighted,
)
from peaslab.experiments import evaluate, simulate

SHAPES = (lambda o: o, lambda o: o or None, lambda o: {"light": o}, lambda o: [o])


class Scrambled(Environment):
    """A few states with random rules, seen through a noisy sensor."""

    actions = ("a", "b")

    def __init__(self, seed):
        rng, states = random.Random(seed), range(4)

        def some(values):
            one, other = rng.sample(values, 2)
            return {one: (p := rng.choice([0.25, 0.6, 1])), other: 1 - p}

        self.first, self.discount = some(states), rng.choice([1, 0.9, 0.5])
        self.moves = {(s, a): some(states) for s in states for a in self.actions}
        self.pay = {(s, a): rng.randint(-3, 3) for s in states for a in self.actions}
        self.lights = {s: some([0, 1]) for s in states}
        self.end, self.shape = rng.randrange(8), SHAPES[seed % 4]

    def start(self):
        return weighted(self.first)

    def transition(self, state, action):
        return weighted(self.moves[state, action])

    def percept(self, state):
        return weighted((self.shape(light), p) for light, p in self.lights[state].items())

    def reward(self, state, action, next_state):
        return self.pay[state, action]

    def terminal(self, state):
        return state == self.end


def brute_force(world, weights, steps):
    """The best score over every way of acting on the history of percepts."""
    by_light = defaultdict(dict)
    for state, p in weights.items():
        for light, q in world.lights[state].items() if steps and state != world.end else ():
            by_light[light][state] = p * q

    def worth(group, action):
        after = Counter()
        for state, p in group.items():
            after.update({s: p * q for s, q in world.moves[state, action].items()})
        now = sum(p * world.pay[state, action] for state, p in group.items())
        return now + world.discount * brute_force(world, after, steps - 1)

    return sum(max(worth(group, a) for a in world.actions) for group in by_light.values())


@pytest.mark.parametrize("seed", range(24))
def test_the_utility_agent_matches_brute_force_whatever_the_percepts_shape(seed):
    world = Scrambled(seed)
    assert check(world).complete
    best = brute_force(world, world.first, 4)
    for agent in (UtilityBasedAgent(), UtilityBasedAgent(depth=4)):
        assert evaluate(world, agent, steps=4).score == pytest.approx(best)


class Savings(Environment):
    """There is no end of states. Saving pays only after five steps in a row."""

    actions = ("spend", "save")

    def start(self):
        return 0

    def transition(self, state, action):
        return state + 1 if action == "save" else state

    def reward(self, state, action, next_state):
        return 1 if action == "spend" else 100 * (next_state % 5 == 0)


@pytest.mark.parametrize(("start", "score"), [(None, 102), (4, 201), (6, 103), (7, 104), (50, 102)])
def test_an_endless_world_is_solved_as_far_as_the_step_limit(start, score):
    episode = simulate(Savings(), UtilityBasedAgent(), 7, start=start)
    assert episode.score == score
    assert episode.steps[0].reason.method == "solved over states"


def test_a_start_that_the_rules_cannot_explain_is_refused():
    class Parity(Savings):
        def transition(self, state, action):
            return state

        def percept(self, state):
            return state % 2

    with pytest.raises(AgentError, match="cannot tell where it is"):
        simulate(Parity(), UtilityBasedAgent(), start=1)


def test_a_slip_along_the_plan_costs_no_new_search():
    class Icy(Savings):
        def transition(self, state, action):
            return chance(0.6, super().transition(state, action), state)

        def goal(self, state):
            return state == 10

        terminal = goal

    episode = simulate(Icy(), GoalBasedAgent())
    assert episode.terminated
    assert any("surprised" in str(step.reason) for step in episode.steps)
    assert sum(step.reason.expanded > 0 for step in episode.steps) == 1


def test_a_subclass_with_another_goal_does_not_inherit_hints_about_the_old_one():
    class Cornered(SlidingPuzzle):
        def goal(self, state):
            return state[0] == 0

    assert len(search(Cornered("123456870")).actions) == 4


def test_an_unsolvable_board_says_why():
    with pytest.raises(NoPlanError, match="parity"):
        simulate(SlidingPuzzle("123456870"), GoalBasedAgent())


@pytest.mark.parametrize("agent", [GoalBasedAgent(), UtilityBasedAgent(), RandomAgent()])
def test_a_symbol_where_a_number_is_needed_is_explained(agent):
    p = sympy.Symbol("p")
    for world in (GridWorld(slip=p), VacuumWorld(noise=p)):
        with pytest.raises(InputError, match="give the symbol a number"):
            simulate(world, agent)


@pytest.mark.parametrize("agent", [RandomAgent(), UtilityBasedAgent(depth=2)])
def test_a_state_with_no_legal_action_is_explained(agent):
    class Stuck(Savings):
        def legal(self, state):
            return () if state else ("save",)

    with pytest.raises(WorldError, match="no actions for 1"):
        simulate(Stuck(), agent)


def test_one_hopeless_start_among_several_is_played_out():
    class Ditch(Savings):
        def start(self):
            return chance(0.5, 0, 3)

        def transition(self, state, action):
            return min(super().transition(state, action), 3)

        def goal(self, state):
            return state == 1

    assert "no plan" in str(simulate(Ditch(), GoalBasedAgent(), 2, start=3).steps[0].reason)


def test_the_utility_agent_takes_a_users_solver():
    class Myopic(UtilitySolver):
        def utilities(self, belief, steps_left):
            (state,) = belief
            after = {action: self.world.transition(state, action) for action in self.world.actions}
            return {action: self.world.reward(state, action, after[action]) for action in after}

    class Broken(UtilitySolver):
        def utilities(self, belief, steps_left):
            return "save"

    agent = UtilityBasedAgent(solver=Myopic)
    assert evaluate(Savings(), agent, steps=7).score == 7
    assert str(simulate(Savings(), agent).steps[0].reason).endswith("spend 1, save 0 (Myopic)")
    with pytest.raises(AgentError, match="return a dict"):
        simulate(Savings(), UtilityBasedAgent(solver=Broken))
